# Fills a Redis cache of sessions, and then reads and renews them. It writes the keys that begin cache:.
#
#   pdrun run cache.yaml url=redis://localhost:6379 sessions=100k requests=1M clients=32
params:
  adapter: redis
  sessions: 1000
  requests: 5000
  clients: 4

bindings: |
  id := hash(cycle) % sessions
  token := to_hex(bytes_from_hash(id, 16))

phases:
  fill:
    cycles: "{sessions}"
    concurrency: "{clients}"
    ops:
      store:
        command: [SET, "cache:session:{cycle}", "{to_hex(bytes_from_hash(cycle, 16))}", EX, 3600]
  serve:
    cycles: "{requests}"
    concurrency: "{clients}"
    ops:
      read:
        ratio: 9
        command: [GET, "cache:session:{id}"]
        capture: {found: $}
        verify: found == token
      renew:
        pipeline:
          - [MULTI]
          - [EXPIRE, "cache:session:{id}", 3600]
          - [HINCRBY, "cache:renewals", "{id}", 1]
          - [EXEC]
        capture: {renewed: /3/0}
        verify: renewed == 1
