# A gate for a web shop: log in once, then browse at a steady rate. The exit status is 3 if the shop is too slow.
#   SHOP_PASSWORD=... pdrun run shop.yaml base_url=http://localhost:8080 --report shop.html
params:
  base_url: http://localhost:8080
  user: ada
  password: env:SHOP_PASSWORD
  products: 10K
  visits: 200
  length: 30s
  slowest: 200ms

bindings: |
  shared token := ""

phases:
  login:
    adapter: http
    ops:
      login:
        method: POST
        uri: /login
        body: {user: "{user}", password: "{password}"}
        capture: {token: /token}
        verify: token != ""

  browse:
    adapter: http
    rate: "{visits}"
    concurrency: 16
    duration: "{length}"
    thresholds: ["p99 < {slowest}", "errors < 1%"]
    bindings: |
      id := rand("id") % products
    ops:
      product:
        ratio: 4
        uri: /products/{id}
        headers: {Authorization: "Bearer {token}"}
        capture: {found: /id}
        verify: found == id
      search:
        uri: /search?q={words}
        headers: {Authorization: "Bearer {token}"}
        bindings: |
          words := one_of(id, "tea & cake", "100% wool", "crème brûlée")
        verify: count > 0
