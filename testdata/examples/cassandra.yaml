description: Loads sensor readings into Cassandra, and then reads the latest of each sensor. Give hosts=HOST.
params:
  adapter: cql
  keyspace: sensors
  replication: "{'class': 'SimpleStrategy', 'replication_factor': 1}"
  consistency: LOCAL_QUORUM
  sensors: 50
  readings: 100000
  reads: 20000
phases:
  schema:
    once: true
    concurrency: 1
    ops:
      create_keyspace:
        raw: CREATE KEYSPACE IF NOT EXISTS {keyspace} WITH replication = {replication}
      create_table:
        raw: |
          CREATE TABLE IF NOT EXISTS {keyspace}.readings (sensor int, at timestamp, celsius float, PRIMARY KEY (sensor, at))
          WITH CLUSTERING ORDER BY (at DESC)
  load:
    concurrency: 4
    cycles: "{readings}"
    bindings: |
      sensor  := cycle % sensors
      at      := ("2025-01-01" as timestamp) + cycle / sensors * 1000
      celsius := 15.0 + 10.0 * unit_interval(hash(cycle))
    ops:
      insert:
        batch: 100
        prepared: INSERT INTO readings (sensor, at, celsius) VALUES ({sensor}, {at}, {celsius})
  read:
    concurrency: 16
    cycles: "{reads}"
    bindings: |
      sensor := hash(cycle) % sensors
    ops:
      latest:
        prepared: SELECT at, celsius FROM readings WHERE sensor = {sensor} LIMIT 5
        verify: count == 5
