// Shop is a small HTTP service for the tutorial and the example workloads to send load to. It keeps no state, takes any
// password, and has one bug on purpose: see placeOrder.
//
//	go run ./testdata/examples/shop
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"strconv"
)

const (
	products  = 10_000
	unitCents = 499
)

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())

	http.HandleFunc("POST /login", always(`{"token": "welcome"}`))
	http.HandleFunc("GET /search", always(`[{"id": 1}, {"id": 2}]`))
	http.HandleFunc("GET /products/{id}", showProduct)
	http.HandleFunc("POST /orders", placeOrder)
	log.Fatal(http.Serve(listener, nil))
}

func always(reply string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, reply) }
}

func showProduct(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.ParseUint(r.PathValue("id"), 10, 64)
	if err != nil || id >= products {
		http.NotFound(w, r)
		return
	}
	fmt.Fprintf(w, `{"id": %d, "cents": %d}`+"\n", id, unitCents)
}

func placeOrder(w http.ResponseWriter, r *http.Request) {
	var order struct{ Product, Quantity uint64 }
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	charged := min(order.Quantity, 9) // The bug: the tenth item is free.
	fmt.Fprintf(w, `{"cents": %d}`+"\n", charged*unitCents)
}
