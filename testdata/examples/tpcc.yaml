# An order-entry workload derived from TPC-C: its nine tables, its load and its five transactions. It has no terminals, think
# times or deferred delivery, so its figures are not TPC-C results and cannot be compared with them. It drops and remakes
# the tables whose names begin tpcc_.
#
#   pdrun run tpcc.yaml dsn=postgres://user@host/database warehouses=16 clients=16 transactions=100k
#   pdrun run tpcc.yaml dsn=postgres://user@host/database warehouses=16 scenario=again
params:
  adapter: postgres
  warehouses: 2
  items: 100000
  customers: 3000 # in each district, with one order each
  transactions: 10000
  clients: 4
  level: serializable
  tries: 30

scenarios:
  default:
    - schema
    - items
    - warehouses
    - stock
    - districts
    - customers
    - history
    - delivered_orders
    - open_orders
    - delivered_lines
    - open_lines
    - index
    - scenario: again
  again: [mix, consistency]

bindings: |
  # A last name spells a number below 1000, with a syllable for each digit.
  const syllables := "BAR\nOUGHT\nABLE\nPRI\nPRES\nESE\nANTI\nCALLY\nATION\nEING"
  names := if(customers < 1000, customers, 1000)
  delivered := customers * 7 / 10
  name := char_buf(rand("name"), "A-Za-z", 6 + rand("name length") % 5)
  street_1 := char_buf(rand("street_1"), "A-Za-z", 10 + rand("street_1 length") % 11)
  street_2 := char_buf(rand("street_2"), "A-Za-z", 10 + rand("street_2 length") % 11)
  city := char_buf(rand("city"), "A-Za-z", 10 + rand("city length") % 11)
  state := char_buf(rand("state"), "A-Z", 2)
  zip := printf("{:04}11111", rand("zip") % 10000)
  tax := printf("0.{:04}", rand("tax") % 2001)
  filler := char_buf(rand("filler"), "A-Za-z0-9", 26 + rand("filler length") % 17)
  brand := if(rand("brand") % 10 == 0, "{filler}ORIGINAL", filler)

phases:
  schema:
    once: true
    ops:
      create: |
        DROP TABLE IF EXISTS tpcc_item, tpcc_warehouse, tpcc_stock, tpcc_district, tpcc_customer, tpcc_history,
          tpcc_order, tpcc_new_order, tpcc_order_line;
        CREATE TABLE tpcc_item (i int PRIMARY KEY, image int, name varchar(24), price numeric(5,2), data varchar(50));
        CREATE TABLE tpcc_warehouse (w int PRIMARY KEY, name varchar(10), street_1 varchar(20), street_2 varchar(20),
          city varchar(20), state char(2), zip char(9), tax numeric(4,4), ytd numeric(12,2) DEFAULT 100 * {customers!});
        CREATE TABLE tpcc_stock (w int, i int, quantity int, dist char(240), ytd int DEFAULT 0, orders int DEFAULT 0,
          remote_orders int DEFAULT 0, data varchar(50), PRIMARY KEY (w, i));
        CREATE TABLE tpcc_district (w int, d int, name varchar(10), street_1 varchar(20), street_2 varchar(20),
          city varchar(20), state char(2), zip char(9), tax numeric(4,4), ytd numeric(12,2) DEFAULT 10 * {customers!},
          next_o int DEFAULT {customers!} + 1, PRIMARY KEY (w, d));
        CREATE TABLE tpcc_customer (w int, d int, c int, first varchar(16), middle char(2) DEFAULT 'OE', last varchar(16),
          street_1 varchar(20), street_2 varchar(20), city varchar(20), state char(2), zip char(9), phone char(16),
          since timestamptz DEFAULT now(), credit char(2), credit_limit numeric(12,2) DEFAULT 50000, discount numeric(4,4),
          balance numeric(12,2) DEFAULT -10, ytd numeric(12,2) DEFAULT 10, payments int DEFAULT 1, deliveries int DEFAULT 0,
          data varchar(500), PRIMARY KEY (w, d, c));
        CREATE TABLE tpcc_history (c_w int, c_d int, c int, w int, d int, made timestamptz DEFAULT now(),
          amount numeric(6,2), data varchar(24));
        CREATE TABLE tpcc_order (w int, d int, o int, c int, entered timestamptz DEFAULT now(), carrier int, lines int,
          all_local boolean DEFAULT true, PRIMARY KEY (w, d, o));
        CREATE TABLE tpcc_new_order (w int, d int, o int, PRIMARY KEY (w, d, o));
        CREATE TABLE tpcc_order_line (w int, d int, o int, line int, i int, supply_w int, delivered timestamptz,
          quantity int DEFAULT 5, amount numeric(6,2), dist char(24), PRIMARY KEY (w, d, o, line));

  items:
    cycles: "{items}"
    concurrency: "{clients}"
    bindings: |
      title := char_buf(rand("title"), "A-Za-z", 14 + rand("title length") % 11)
      price := printf("{}.{:02}", 1 + rand("price") % 99, rand("price 2") % 100)
    ops:
      copy: {copy: tpcc_item, columns: {i: "{{cycle + 1}}", image: "{{1 + rand('image') % 10000}}", name: "{title}", price: "{price}", data: "{brand}"}}

  warehouses:
    cycles: "{warehouses}"
    bindings: w := cycle + 1
    ops:
      copy: {copy: tpcc_warehouse, columns: [w, name, street_1, street_2, city, state, zip, tax]}

  stock:
    cycles: "{{warehouses * items}}"
    concurrency: "{clients}"
    bindings: |
      w := 1 + cycle / items
      i := 1 + cycle % items
      quantity := 10 + rand("quantity") % 91
      dist := char_buf(rand("dist"), "A-Za-z0-9", 240) # 24 characters for each district
      data := brand
    ops:
      copy: {copy: tpcc_stock, columns: [w, i, quantity, dist, data]}

  districts:
    cycles: "{{warehouses * 10}}"
    bindings: |
      w := 1 + cycle / 10
      d := 1 + cycle % 10
    ops:
      copy: {copy: tpcc_district, columns: [w, d, name, street_1, street_2, city, state, zip, tax]}

  customers: &each_customer
    cycles: "{{warehouses * 10 * customers}}"
    concurrency: "{clients}"
    bindings: |
      w := 1 + cycle / customers / 10
      d := 1 + cycle / customers % 10
      c := 1 + cycle % customers
      o := 1 + shuffled_id(cycle % customers, customers)
      lines := 5 + hash((w * 10 + d) * customers + o) % 11
      carrier := 1 + rand("carrier") % 10
    ops:
      copy:
        bindings: |
          n := if(c <= names, c - 1, (((rand("n") % 256) | (rand("n 2") % names)) + 157) % names)
          last := str_concat(hashed_line_to_string(n / 100, syllables), hashed_line_to_string(n / 10, syllables), hashed_line_to_string(n, syllables))
          first := char_buf(rand("first"), "A-Za-z", 8 + rand("first length") % 9)
          phone := char_buf(rand("phone"), "0-9", 16)
          credit := if(rand("credit") % 10 == 0, "BC", "GC")
          discount := printf("0.{:04}", rand("discount") % 5001)
          data := char_buf(rand("data"), "A-Za-z0-9", 300 + rand("data length") % 201)
        copy: tpcc_customer
        columns: [w, d, c, first, last, street_1, street_2, city, state, zip, phone, credit, discount, data]

  history:
    <<: *each_customer
    ops:
      copy: {copy: tpcc_history, columns: {c_w: "{w}", c_d: "{d}", c: "{c}", w: "{w}", d: "{d}", amount: 10, data: "{city}"}}

  delivered_orders:
    <<: *each_customer
    ops:
      copy: {if: o <= delivered, copy: tpcc_order, columns: [w, d, o, c, lines, carrier]}

  open_orders:
    <<: *each_customer
    ops:
      copy: {if: o > delivered, copy: tpcc_order, columns: [w, d, o, c, lines]}

  # Each order has 15 cycles, and skips those past its last line.
  delivered_lines: &each_line
    cycles: "{{warehouses * 10 * customers * 15}}"
    concurrency: "{clients}"
    bindings: |
      w := 1 + cycle / 15 / customers / 10
      d := 1 + cycle / 15 / customers % 10
      o := 1 + cycle / 15 % customers
      line := 1 + cycle % 15
      lines := 5 + hash((w * 10 + d) * customers + o) % 11
      i := 1 + rand("i") % items
      supply_w := w
      dist := char_buf(rand("dist"), "A-Za-z0-9", 24)
      amount := printf("{}.{:02}", rand("amount") % 10000, 1 + rand("amount 2") % 99)
    ops:
      copy:
        if: o <= delivered && line <= lines
        copy: tpcc_order_line
        columns: {w: "{w}", d: "{d}", o: "{o}", line: "{line}", i: "{i}", supply_w: "{w}", dist: "{dist}", amount: 0, delivered: now}

  open_lines:
    <<: *each_line
    ops:
      copy: {if: o > delivered && line <= lines, copy: tpcc_order_line, columns: [w, d, o, line, i, supply_w, dist, amount]}

  index:
    once: true
    ops:
      index: |
        INSERT INTO tpcc_new_order SELECT w, d, o FROM tpcc_order WHERE carrier IS NULL;
        CREATE INDEX ON tpcc_customer (w, d, last, first);
        CREATE INDEX ON tpcc_order (w, d, c, o);
        ANALYZE tpcc_item, tpcc_warehouse, tpcc_stock, tpcc_district, tpcc_customer, tpcc_order, tpcc_new_order, tpcc_order_line;

  mix:
    cycles: "{{transactions / 100}}" # A stanza is 100 transactions.
    concurrency: "{clients}"
    seq: interval
    errors: "SQLState40001,SQLState40P01:counter;.*:stop" # The last try of a transaction may conflict too.
    bindings: |
      w := 1 + rand("w") % warehouses
      d := 1 + rand("d") % 10
      other_w := if(warehouses > 1, 1 + (w + rand("other_w") % (warehouses - 1)) % warehouses, w)
      # The OR of two draws makes some customers, names and items more popular than others.
      some_c := 1 + (((rand("some_c") % 1024) | (1 + rand("some_c 2") % customers)) + 259) % customers
      n := (((rand("n") % 256) | (rand("n 2") % names)) + 223) % names
      last := str_concat(hashed_line_to_string(n / 100, syllables), hashed_line_to_string(n / 10, syllables), hashed_line_to_string(n, syllables))
      by_name := rand("by_name") % 100 < 60
    ops:
      new_order:
        ratio: 45
        isolation: "{level}"
        errors: "VerifyFailed,SQLState40001,SQLState40P01:counter;.*:stop"
        bindings: |
          lines := 5 + rand("lines") % 11
          draw := hash(rand("item") ^ line)
          # One order in a hundred ends in an item that does not exist, and is rolled back: it counts as VerifyFailed.
          i := if(rand("rollback") % 100 == 0 && line == lines, 0, 1 + (((draw % 8192) | (1 + hash(draw) % items)) + 7911) % items)
          supply_w := if(draw / 8192 % 100 == 0, other_w, w)
          quantity := 1 + draw / 819200 % 10
        transaction:
          - SELECT w.tax, c.discount, c.last, c.credit FROM tpcc_warehouse w JOIN tpcc_customer c USING (w)
            WHERE w = {w} AND d = {d} AND c = {some_c}
          - stmt: UPDATE tpcc_district SET next_o = next_o + 1 WHERE w = {w} AND d = {d} RETURNING next_o - 1 AS o, tax
            capture: {order: o}
          - INSERT INTO tpcc_order (w, d, o, c, lines) VALUES ({w}, {d}, {order}, {some_c}, {lines})
          - INSERT INTO tpcc_new_order VALUES ({w}, {d}, {order})
          - for_each: line in 1..={lines}
            statements:
              - stmt: SELECT price, name, data FROM tpcc_item WHERE i = {i}
                capture: {unit_price: price}
                verify: count == 1
              - stmt: >
                  UPDATE tpcc_stock
                  SET quantity = quantity - {quantity} + CASE WHEN quantity >= {quantity} + 10 THEN 0 ELSE 91 END,
                    ytd = ytd + {quantity}, orders = orders + 1, remote_orders = remote_orders + ({supply_w} <> {w})::int
                  WHERE w = {supply_w} AND i = {i} RETURNING substr(dist, {d}::int * 24 - 23, 24) AS dist, data
                capture: {dist_info: dist}
              - INSERT INTO tpcc_order_line (w, d, o, line, i, supply_w, quantity, amount, dist)
                VALUES ({w}, {d}, {order}, {line}, {i}, {supply_w}, {quantity}, {quantity} * {unit_price}, {dist_info})
              - if: supply_w != w
                stmt: UPDATE tpcc_order SET all_local = false WHERE w = {w} AND d = {d} AND o = {order}

      payment:
        ratio: 43
        isolation: "{level}"
        bindings: |
          remote := rand("remote") % 100 < 15
          c_w := if(remote, other_w, w)
          c_d := if(remote, 1 + rand("c_d") % 10, d)
          c := if(by_name, payer, some_c)
          cents := 100 + rand("cents") % 499901
        transaction:
          - stmt: UPDATE tpcc_warehouse SET ytd = ytd + {cents} / 100.0 WHERE w = {w} RETURNING name, street_1, street_2, city, state, zip
            capture: {w_name: name}
          - stmt: UPDATE tpcc_district SET ytd = ytd + {cents} / 100.0 WHERE w = {w} AND d = {d} RETURNING name, street_1, street_2, city, state, zip
            capture: {d_name: name}
          - if: by_name # It is the middle one of those with that name.
            stmt: SELECT (array_agg(c ORDER BY first))[(count(*) + 1) / 2] AS c FROM tpcc_customer WHERE w = {c_w} AND d = {c_d} AND last = {last}
            capture: {payer: c}
          - stmt: >
              UPDATE tpcc_customer SET balance = balance - {cents} / 100.0, ytd = ytd + {cents} / 100.0, payments = payments + 1
              WHERE w = {c_w} AND d = {c_d} AND c = {c}
              RETURNING first, middle, last, street_1, street_2, city, state, zip, phone, since, credit, credit_limit, discount, balance
            capture: {rating: credit}
            verify: count == 1
          - if: rating == "BC"
            stmt: UPDATE tpcc_customer SET data = left('{c} {c_d} {c_w} {d} {w} {cents} ' || data, 500) WHERE w = {c_w} AND d = {c_d} AND c = {c}
          - INSERT INTO tpcc_history (c_w, c_d, c, w, d, amount, data) VALUES ({c_w}, {c_d}, {c}, {w}, {d}, {cents} / 100.0, '{w_name}    {d_name}')

      order_status:
        ratio: 4
        isolation: "{level}"
        bindings: c := if(by_name, asker, some_c)
        transaction:
          - SET TRANSACTION READ ONLY
          - if: by_name
            stmt: SELECT (array_agg(c ORDER BY first))[(count(*) + 1) / 2] AS c FROM tpcc_customer WHERE w = {w} AND d = {d} AND last = {last}
            capture: {asker: c}
          - stmt: SELECT first, middle, last, balance FROM tpcc_customer WHERE w = {w} AND d = {d} AND c = {c}
            verify: count == 1
          - stmt: SELECT o, entered, carrier, lines FROM tpcc_order WHERE w = {w} AND d = {d} AND c = {c} ORDER BY o DESC LIMIT 1
            capture: {latest: o, latest_lines: lines}
          - stmt: SELECT i, supply_w, quantity, amount, delivered FROM tpcc_order_line WHERE w = {w} AND d = {d} AND o = {latest}
            verify: count == latest_lines

      delivery:
        ratio: 4
        isolation: "{level}"
        transaction:
          - for_each: district in 1..=10
            statements:
              - stmt: >
                  DELETE FROM tpcc_new_order WHERE w = {w} AND d = {district}
                  AND o = (SELECT min(o) FROM tpcc_new_order WHERE w = {w} AND d = {district}) RETURNING o
                capture: {oldest: o}
              - if: oldest # A district may have nothing to deliver.
                statements:
                  - stmt: UPDATE tpcc_order SET carrier = {{1 + rand('carrier') % 10}} WHERE w = {w} AND d = {district} AND o = {oldest} RETURNING c
                    capture: {buyer: c}
                  - stmt: UPDATE tpcc_order_line SET delivered = now() WHERE w = {w} AND d = {district} AND o = {oldest} RETURNING amount
                    capture: {total: ":sum(amount)"}
                  - UPDATE tpcc_customer SET balance = balance + {total}, deliveries = deliveries + 1 WHERE w = {w} AND d = {district} AND c = {buyer}

      stock_level:
        ratio: 4
        isolation: "{level}"
        transaction:
          - SET TRANSACTION READ ONLY
          - stmt: SELECT next_o FROM tpcc_district WHERE w = {w} AND d = {d}
            capture: {next_order: next_o}
          - SELECT count(DISTINCT i) FROM tpcc_order_line l JOIN tpcc_stock s USING (w, i)
            WHERE w = {w} AND d = {d} AND o >= {next_order} - 20 AND o < {next_order} AND s.quantity < {{10 + rand('threshold') % 11}}

  # These are TPC-C's consistency conditions 1 to 4. Each query finds the rows that break one.
  consistency:
    once: true
    ops:
      warehouse_totals:
        stmt: SELECT w FROM tpcc_warehouse x WHERE ytd IS DISTINCT FROM (SELECT sum(ytd) FROM tpcc_district WHERE w = x.w)
        verify: count == 0
      last_orders:
        stmt: >
          SELECT w, d FROM tpcc_district x
          WHERE next_o - 1 IS DISTINCT FROM (SELECT max(o) FROM tpcc_order WHERE w = x.w AND d = x.d)
          OR next_o - 1 <> (SELECT max(o) FROM tpcc_new_order WHERE w = x.w AND d = x.d)
        verify: count == 0
      unbroken_new_orders:
        stmt: SELECT w, d FROM tpcc_new_order GROUP BY w, d HAVING max(o) - min(o) + 1 <> count(*)
        verify: count == 0
      line_counts:
        stmt: >
          SELECT w, d FROM tpcc_order x GROUP BY w, d
          HAVING sum(lines) <> (SELECT count(*) FROM tpcc_order_line WHERE w = x.w AND d = x.d)
        verify: count == 0
