# Reads each product of the example shop once. The rate and the concurrency are totals over all shards.
params:
  base_url: http://localhost:8080
  products: 10K
  visits: 1000

phases:
  read:
    adapter: http
    cycles: "{products}"
    rate: "{visits}"
    concurrency: 16
    thresholds: ["errors < 1%"]
    ops:
      product: {uri: "/products/{cycle}"}
