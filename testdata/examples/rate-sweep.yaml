# Finds the rate at which a service bends: the same phase at rising rates, with a summary row for each.
#   pdrun run rate-sweep.yaml base_url=http://localhost:8080 --report sweep.html
# Add step_rate=400 to run that step alone.
params:
  base_url: http://localhost:8080
  products: 10K
  settle: 2s
  length: 10s

scenarios:
  default:
    - for_each: step_rate in 100, 200, 400, 800
      phases: [read]

phases:
  read:
    adapter: http
    rate: "{step_rate}"
    concurrency: 32
    warmup: "{settle}"
    duration: "{length}"
    errors: counter
    ops:
      product: {uri: "/products/{{hash(cycle) % products}}"}
