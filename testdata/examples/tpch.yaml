# The eight tables of a wholesale supplier, derived from TPC-H. This is no TPC benchmark, and its results are not
# comparable with published ones. Up to scale 10,000, each column but the comments equals that of tpchgen-cli, row for
# row. The comments are other text of the same lengths.
#
#   pdrun run tpch.yaml scale=0.1 --out tpch/ --emit parquet
params:
  scale: 1.0

bindings: |
  # Each column has a Lehmer sequence of its own, whose number n is seed * 16807^n modulo 2^31 - 1. A row takes a
  # fixed count of numbers, so it can jump straight to its own. Columns that take as many share the jump.
  jump(n: u64) -> (at: u64) := {
    at := pow_mod(16807, n, 2147483647)
  }
  draw(at: u64, seed: u64, low: u64, high: u64) -> (value: u64) := {
    value := low + floor_to_u64(seed * at % 2147483647 / 2147483647.0 * (high - low + 1))
  }

  hundredths(n: i64) -> (value: decimal(15,2)) := {
    value := ((n as decimal(13)) * 0.01) as decimal(15,2)
  }
  balance(at: u64, seed: u64) -> (value: decimal(15,2)) := {
    value := hundredths(to_i64(draw(at, seed, 0, 1099998)) - 99999)
  }
  phone(row: u64, seed: u64, nation_key: u64) -> (text: str) := {
    area := draw(jump(3 * row + 1), seed, 100, 999)
    exchange := draw(jump(3 * row + 2), seed, 100, 999)
    line := draw(jump(3 * row + 3), seed, 1000, 9999)
    text := "{10 + nation_key}-{area}-{exchange}-{line}"
  }

  # An address takes one number for its length, and one for each five characters.
  address(row: u64, seed: u64) -> (text: str) := {
    n := 9 * row + 1
    longest := five(n + 1, seed) + five(n + 2, seed) + five(n + 3, seed) + five(n + 4, seed)
      + five(n + 5, seed) + five(n + 6, seed) + five(n + 7, seed) + five(n + 8, seed)
    text := substr(longest, 0, draw(jump(n), seed, 10, 40))
  }
  five(n: u64, seed: u64) -> (text: str) := {
    bits := 2Gi - draw(jump(n), seed, 0, 2Gi - 1)
    text := letter(bits) + letter(bits >> 6) + letter(bits >> 12) + letter(bits >> 18) + letter(bits >> 24)
  }
  letter(bits: u64) -> (text: str) := {
    text := substr("0123456789abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ,", bits % 64, 1)
  }

  # A comment is cut from filler text, with the words that query 13 looks for.
  comment(row: u64, seed: u64, shortest: u64, longest: u64) -> (text: str) := {
    filler := hashed_lorem_extract(1, 2K, 2K) + " special requests " + hashed_lorem_extract(2, 2K, 2K)
    at := jump(2 * row + 2)
    text := substr(filler, hash_range(at + seed, 3800), draw(at, seed, shortest, longest))
  }

  # A part's name is the first five colors of a shuffle, in which turn i swaps place i with a later one.
  part_name(row: u64) -> (text: str) := {
    a := draw(jump(92 * row + 1), 709314158, 0, 91)
    b := draw(jump(92 * row + 2), 709314158, 1, 91)
    c := draw(jump(92 * row + 3), 709314158, 2, 91)
    d := draw(jump(92 * row + 4), 709314158, 3, 91)
    e := draw(jump(92 * row + 5), 709314158, 4, 91)
    text := color(a)
      + " " + color(unswap(0, a, b))
      + " " + color(unswap(0, a, unswap(1, b, c)))
      + " " + color(unswap(0, a, unswap(1, b, unswap(2, c, d))))
      + " " + color(unswap(0, a, unswap(1, b, unswap(2, c, unswap(3, d, e)))))
  }
  unswap(turn: u64, swapped: u64, place: u64) -> (before: u64) := {
    before := if place == swapped { turn } else { place }
  }
  color(n: u64) -> (text: str) := {
    text := fixed_values_str(n,
      "almond", "antique", "aquamarine", "azure", "beige", "bisque", "black", "blanched", "blue", "blush", "brown",
      "burlywood", "burnished", "chartreuse", "chiffon", "chocolate", "coral", "cornflower", "cornsilk", "cream",
      "cyan", "dark", "deep", "dim", "dodger", "drab", "firebrick", "floral", "forest", "frosted", "gainsboro",
      "ghost", "goldenrod", "green", "grey", "honeydew", "hot", "indian", "ivory", "khaki", "lace", "lavender",
      "lawn", "lemon", "light", "lime", "linen", "magenta", "maroon", "medium", "metallic", "midnight", "mint",
      "misty", "moccasin", "navajo", "navy", "olive", "orange", "orchid", "pale", "papaya", "peach", "peru", "pink",
      "plum", "powder", "puff", "purple", "red", "rose", "rosy", "royal", "saddle", "salmon", "sandy", "seashell",
      "sienna", "sky", "slate", "smoke", "snow", "spring", "steel", "tan", "thistle", "tomato", "turquoise", "violet",
      "wheat", "white", "yellow")
  }

# Counts use floor_to_u64 to lose a row where tpchgen-cli does: as floats, 0.29 * 200K is just under 58,000.
tables:
  region:
    rows: 5
    bindings: |
      r_regionkey := cycle
      r_name := fixed_values_str(cycle, "AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST")
      r_comment := comment(cycle, 1500869201, 28, 115)

  nation:
    rows: 25
    bindings: |
      n_nationkey := cycle
      n_name := fixed_values_str(cycle,
        "ALGERIA", "ARGENTINA", "BRAZIL", "CANADA", "EGYPT", "ETHIOPIA", "FRANCE", "GERMANY", "INDIA", "INDONESIA",
        "IRAN", "IRAQ", "JAPAN", "JORDAN", "KENYA", "MOROCCO", "MOZAMBIQUE", "PERU", "CHINA", "ROMANIA",
        "SAUDI ARABIA", "VIETNAM", "RUSSIA", "UNITED KINGDOM", "UNITED STATES")
      n_regionkey := fixed_values_u64(cycle, 0, 1, 1, 1, 4, 0, 3, 3, 2, 2, 4, 4, 2, 4, 0, 0, 0, 1, 2, 3, 4, 2, 3, 3, 1)
      n_comment := comment(cycle, 606179079, 28, 115)

  supplier:
    rows: "{floor_to_u64(scale * 10K)}"
    columns: [s_suppkey, s_name, s_address, s_nationkey, s_phone, s_acctbal, s_comment]
    bindings: |
      at := jump(cycle + 1)
      s_suppkey := cycle + 1
      s_name := "Supplier#" + zero_pad_u64(s_suppkey, 9)
      s_address := address(cycle, 706178559)
      s_nationkey := draw(at, 110356601, 0, 24)
      s_phone := phone(cycle, 884434366, s_nationkey)
      s_acctbal := balance(at, 962338209)

      # One supplier in a thousand has a review, which query 16 looks for.
      review := if draw(at, 753643799, 0, 100) < 50 { "Customer Complaints " } else { "Customer Recommends " }
      plain := comment(cycle, 1341315363, 25, 100)
      s_comment := if draw(at, 202794285, 1, 10K) <= 10 { substr(review + plain, 0, len(plain)) } else { plain }

  customer:
    rows: "{floor_to_u64(scale * 150K)}"
    columns: [c_custkey, c_name, c_address, c_nationkey, c_phone, c_acctbal, c_mktsegment, c_comment]
    bindings: |
      at := jump(cycle + 1)
      c_custkey := cycle + 1
      c_name := "Customer#" + zero_pad_u64(c_custkey, 9)
      c_address := address(cycle, 881155353)
      c_nationkey := draw(at, 1489529863, 0, 24)
      c_phone := phone(cycle, 1521138112, c_nationkey)
      c_acctbal := balance(at, 298370230)
      c_mktsegment := fixed_values_str(draw(at, 1140279430, 0, 4),
        "AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY")
      c_comment := comment(cycle, 1335826707, 29, 116)

  part:
    rows: "{floor_to_u64(scale * 200K)}"
    columns: [p_partkey, p_name, p_mfgr, p_brand, p_type, p_size, p_container, p_retailprice, p_comment]
    bindings: |
      at := jump(cycle + 1)
      p_partkey := cycle + 1
      p_name := part_name(cycle)
      maker := draw(at, 1, 1, 5)
      p_mfgr := "Manufacturer#{maker}"
      p_brand := "Brand#{maker}{draw(at, 46831694, 1, 5)}"
      kind := draw(at, 1841581359, 0, 149)
      p_type := fixed_values_str(kind / 25, "STANDARD", "SMALL", "MEDIUM", "LARGE", "ECONOMY", "PROMO")
        + " " + fixed_values_str(kind / 5, "ANODIZED", "BURNISHED", "PLATED", "POLISHED", "BRUSHED")
        + " " + fixed_values_str(kind, "TIN", "NICKEL", "BRASS", "STEEL", "COPPER")
      p_size := draw(at, 1193163244, 1, 50)
      container := draw(at, 727633698, 0, 39)
      p_container := fixed_values_str(container / 8, "SM", "LG", "MED", "JUMBO", "WRAP")
        + " " + fixed_values_str(container, "CASE", "BOX", "BAG", "JAR", "PACK", "PKG", "CAN", "DRUM")
      cents := 90000 + p_partkey / 10 % 20001 + p_partkey % 1000 * 100
      p_retailprice := hundredths(cents)
      p_comment := comment(cycle, 804159733, 5, 22)

  partsupp:
    rows: "{4 * part.rows}"
    columns: [ps_partkey, ps_suppkey, ps_availqty, ps_supplycost, ps_comment]
    bindings: |
      at := jump(cycle + 1)
      ps_partkey := cycle / 4 + 1
      stride := supplier.rows / 4 + cycle / 4 / supplier.rows
      ps_suppkey := (ps_partkey + cycle % 4 * stride) % supplier.rows + 1
      ps_availqty := draw(at, 1671059989, 1, 9999)
      ps_supplycost := hundredths(draw(at, 1051288424, 100, 100K))
      ps_comment := comment(cycle, 1961692154, 49, 198)

  orders:
    rows: "{floor_to_u64(scale * 1500K)}"
    columns: [o_orderkey, o_custkey, o_orderstatus, o_totalprice, o_orderdate, o_orderpriority, o_clerk,
              o_shippriority, o_comment]
    bindings: |
      at := jump(cycle + 1)
      o_orderkey := (cycle + 1) / 8 * 32 + (cycle + 1) % 8          # 8 keys of each 32 are used
      buyer := draw(at, 851767375, 1, customer.rows)                # every third customer buys nothing
      o_custkey := if buyer % 3 != 0 { buyer } else if buyer < customer.rows { buyer + 1 } else { buyer - 1 }
      o_orderstatus := if max(lineitem.open) == 0 { "F" } else if min(lineitem.open) == 1 { "O" } else { "P" }
      o_totalprice := hundredths(sum(lineitem.charge))
      o_orderdate := ("1992-01-01" as date) + draw(at, 1066728069, 0, 2405)
      o_orderpriority := fixed_values_str(draw(at, 591449447, 0, 4),
        "1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW")
      o_clerk := "Clerk#" + zero_pad_u64(draw(at, 1171034773, 1, max(1K, floor_to_u64(scale * 1K))), 9)
      o_shippriority := 0
      o_comment := comment(cycle, 276090261, 19, 78)

      lines := draw(at, 1434868289, 1, 7)
      first_slot := 7 * cycle                                       # each order has numbers for 7 lines
      receipts := sum(lineitem.receipt)

  lineitem:
    per: orders
    rows: "{lines}"
    columns: [l_orderkey, l_partkey, l_suppkey, l_linenumber, l_quantity, l_extendedprice, l_discount, l_tax,
              l_returnflag, l_linestatus, l_shipdate, l_commitdate, l_receiptdate, l_shipinstruct, l_shipmode, l_comment]
    bindings: |
      slot := orders.first_slot + cycle
      at := jump(slot + 1)
      l_orderkey := orders.o_orderkey
      l_partkey := draw(at, 1808217256, 1, part.rows)
      l_suppkey := partsupp.ps_suppkey(4 * (l_partkey - 1) + draw(at, 2095021727, 0, 3))
      l_linenumber := cycle + 1

      quantity := draw(at, 209208115, 1, 50)
      discount := draw(at, 554590007, 0, 10)
      tax := draw(at, 721958466, 0, 8)
      cents := quantity * part.cents(l_partkey - 1)
      charge := cents * (100 - discount) / 100 * (100 + tax) / 100
      l_quantity := quantity as decimal(15,2)
      l_extendedprice := hundredths(cents)
      l_discount := hundredths(discount)
      l_tax := hundredths(tax)

      today := "1995-06-17" as date
      l_shipdate := orders.o_orderdate + draw(at, 1769349045, 1, 121)
      l_commitdate := orders.o_orderdate + draw(at, 904914315, 30, 90)
      l_receiptdate := l_shipdate + draw(at, 373135028, 1, 30)
      open := l_shipdate > today
      l_linestatus := fixed_values_str(open, "F", "O")

      # Only a line that was received takes a number for its flag, so it must know how many before it did.
      # Hex digit i of the order's receipts counts them up to line i.
      received := l_receiptdate <= today
      receipt := received * 0x1111111 << 4 * cycle
      turn := orders.receipts >> 4 * cycle & 0xF
      flag := if received { draw(jump(orders.first_slot + turn), 717419739, 0, 1) } else { 2 }
      l_returnflag := fixed_values_str(flag, "R", "A", "N")

      l_shipinstruct := fixed_values_str(draw(at, 1371272478, 0, 3),
        "DELIVER IN PERSON", "COLLECT COD", "TAKE BACK RETURN", "NONE")
      l_shipmode := fixed_values_str(draw(at, 675466456, 0, 6), "REG AIR", "AIR", "RAIL", "TRUCK", "MAIL", "FOB", "SHIP")
      l_comment := comment(slot, 1095462486, 10, 43)
