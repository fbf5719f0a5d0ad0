# Ramps a service up, and then finds the highest rate at which it still answers in time.
#   pdrun run capacity.yaml base_url=http://localhost:8080 --report capacity.html
# Add --phase ramp or --phase limit to run one of the two.
params:
  adapter: http
  base_url: http://localhost:8080
  products: 10K
  rates: 100..20K
  slowest: 50ms
  length: 10s

bindings: |
  id := rand("id") % products

phases:
  ramp:
    concurrency: 32
    stages:
      - {duration: "{length}", rate: 800}
    ops: &read
      product: {uri: "/products/{id}"}

  limit:
    search: {rate: "{rates}"}
    duration: "{length}"
    thresholds: ["p99 < {slowest}", "errors < 1%"]
    ops: *read
