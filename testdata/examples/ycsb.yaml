# The six core workloads of the Yahoo! Cloud Serving Benchmark (Cooper and others, SoCC 2010), for PostgreSQL.
# The scenario load drops and remakes the table ycsb_records. The scenarios a to f may then run in any order, and again.
#
#   pdrun run ycsb.yaml dsn=postgres://user@host/database records=1M scenario=load
#   pdrun run ycsb.yaml dsn=postgres://user@host/database records=1M scenario=a operations=1M clients=16
#
# Each named scenario but d, whose reads follow the inserts of all clients, also runs with --shard and --start-at.
params:
  adapter: postgres
  records: 1000
  operations: 1000 # A multiple of 20, which is the length of every stanza here.
  clients: 4

scenarios:
  default: [schema, load, reset, a, b, c, f, d, reset, e]
  load: [schema, load]
  a: [reset, a] # Half reads, half updates.
  b: [reset, b] # 95% reads, 5% updates.
  c: [reset, c] # Only reads.
  d: [reset, d] # 95% reads of the latest records, 5% inserts.
  e: [reset, e] # 95% short scans, 5% inserts.
  f: [reset, f] # Half reads, half read-modify-writes.

bindings: |
  # Record n has the key "user" and hash(n), so inserts land all over the index.
  # The popular records are scattered too: a Zipf rank among ten billion is hashed onto those that were loaded.
  popular := hash(zipf_rank(rand("popular"), 10G, 0.99)) % records
  popular_id := "user{hash(popular)}"

  # An update writes one of the ten fields, each of 100 characters.
  field := rand("field") % 10
  f0 := char_buf(rand("f0"), "A-Za-z0-9", 100)
  f1 := char_buf(rand("f1"), "A-Za-z0-9", 100)
  f2 := char_buf(rand("f2"), "A-Za-z0-9", 100)
  f3 := char_buf(rand("f3"), "A-Za-z0-9", 100)
  f4 := char_buf(rand("f4"), "A-Za-z0-9", 100)
  f5 := char_buf(rand("f5"), "A-Za-z0-9", 100)
  f6 := char_buf(rand("f6"), "A-Za-z0-9", 100)
  f7 := char_buf(rand("f7"), "A-Za-z0-9", 100)
  f8 := char_buf(rand("f8"), "A-Za-z0-9", 100)
  f9 := char_buf(rand("f9"), "A-Za-z0-9", 100)

  # A stanza of d or e inserts one record.
  stanza := div(cycle, 20)
  fresh := records + stanza
  fresh_id := "user{hash(fresh)}"

  # Inserts finish out of order. When as many have finished as the highest of them implies, there is no gap below it.
  shared finished := 0
  shared highest := 0
  shared gapless := 0

phases:
  schema:
    once: true
    ops:
      create: |
        DROP TABLE IF EXISTS ycsb_records;
        CREATE TABLE ycsb_records (id text COLLATE "C" PRIMARY KEY, n bigint NOT NULL,
          f0 text, f1 text, f2 text, f3 text, f4 text, f5 text, f6 text, f7 text, f8 text, f9 text);

  load:
    cycles: "{records}"
    concurrency: "{clients}"
    bindings: |
      n := cycle
      id := "user{hash(n)}"
    ops:
      records: {copy: ycsb_records, columns: [id, n, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9], batch: 500}

  # Removes what an earlier d or e inserted, and stops the run if too few records were loaded.
  reset:
    once: true
    ops:
      trim: DELETE FROM ycsb_records WHERE n >= {records}
      vacuum: VACUUM ANALYZE ycsb_records
      loaded:
        stmt: SELECT count(*) AS loaded FROM ycsb_records
        capture: {loaded: loaded}
        verify: loaded == records

  a:
    <<: &size
      cycles: "{div(operations, 20)}"
      concurrency: "{clients}"
    ops:
      read: &read
        ratio: 10
        stmt: SELECT * FROM ycsb_records WHERE id = {popular_id}
        verify: count == 1
      update: &update
        ratio: 10
        stmt: UPDATE ycsb_records SET f{field!} = {f0} WHERE id = {popular_id}
        verify: count == 1

  b:
    <<: *size
    ops:
      read: {<<: *read, ratio: 19}
      update: {<<: *update, ratio: 1}

  c:
    <<: *size
    ops:
      read: {<<: *read, ratio: 20}

  d:
    <<: *size
    bindings: |
      # Rank 1 is the newest record below which every insert has finished.
      latest := records + gapless - zipf_rank(rand("latest"), records, 0.99)
      latest_id := "user{hash(latest)}"
    ops:
      read:
        ratio: 19
        stmt: SELECT * FROM ycsb_records WHERE id = {latest_id}
        verify: count == 1
      insert:
        stmt: &insert INSERT INTO ycsb_records VALUES ({fresh_id}, {fresh}, {f0}, {f1}, {f2}, {f3}, {f4}, {f5}, {f6}, {f7}, {f8}, {f9})
        # Each line reads the values that the shared wires had before this op.
        result: |
          finished := finished + 1
          highest := max(highest, stanza + 1)
          gapless := select(finished + 1 == max(highest, stanza + 1), finished + 1, gapless)

  e:
    <<: *size
    bindings: |
      length := 1 + rand("field") % 100
    ops:
      scan:
        ratio: 19
        stmt: SELECT * FROM ycsb_records WHERE id >= {popular_id} ORDER BY id LIMIT {length}
        verify: count >= 1 && count <= length
      insert: *insert

  f:
    <<: *size
    ops:
      read: *read
      read_modify_write:
        ratio: 10
        transaction:
          - SELECT * FROM ycsb_records WHERE id = {popular_id}
          - UPDATE ycsb_records SET f{field!} = {f0} WHERE id = {popular_id}
        verify: count == 1
