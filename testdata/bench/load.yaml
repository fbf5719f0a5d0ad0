# The tables of the benchmark row postgres-load.
params: {users: 50000}
tables:
  people:
    rows: "{users}"
    bindings: |
      id := cycle + 1
      email := "user{id}@example.com"
      joined := ("2020-01-01" as timestamp) + rand("joined") % 31536000000
  orders:
    rows: "{users * 5}"
    bindings: |
      id := cycle + 1
      buyer := rand("buyer") % people.rows + 1
      placed := ("2021-01-01" as timestamp) + rand("placed") % 31536000000
      total := (rand("total") % 100000 / 100.0) as decimal(12,2)
