# Three tables that refer to one another. Write them with: pdrun run store.yaml --out data/ --emit parquet
params: {scale: 1}
tables:
  users:
    rows: "{scale * 1000}"
    bindings: |
      id := cycle + 1
      joined := ("2020-01-01" as timestamp) + rand("joined") % 31536000000
  orders:
    rows: "{scale * 5000}"
    columns: [id, user_id, placed, total]     # by default, every binding
    bindings: |
      id := cycle + 1
      buyer := rand("buyer") % users.rows
      user_id := users.id(buyer)              # that column, in row `buyer`
      placed := users.joined(buyer) + rand("wait") % 1G
      total := sum(lines.amount)              # also count, min, max
  lines:
    per: orders
    rows: "{1 + rand('lines') % 7}"           # computed in the parent's row
    bindings: |
      order_id := orders.id                   # the parent's row
      line := cycle + 1                       # cycle counts within the parent
      amount := (rand("amount") % 10000 / 100.0) as decimal(12,2)
