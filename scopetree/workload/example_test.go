package workload_test

import (
	"fmt"
	"log"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// Load gives a plan that a host can look over before it runs it, and says which overrides change nothing.
func Example() {
	const source = `
phases:
  browse:
    adapter: http
    rate: 500
    duration: 30s
    ops:
      profile: {uri: "/users/{{hash(cycle) % 1000}}", ratio: 2}
      home: {uri: /}
`
	w, err := workload.Load("shop.yaml", []byte(source), workload.Options{
		Overrides: map[string]string{"base_url": "http://localhost:8080", "rate": "10"},
		Adapters:  map[string][]string{"http": {"base_url"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	phase := w.Root.Children[0].Phase
	for _, slot := range phase.Stanza {
		op := phase.Ops[slot]
		fmt.Println(phase.Name, op.Name, op.Settings["base_url"])
	}
	for _, warning := range w.Warnings() {
		fmt.Println(warning)
	}
	// Output:
	// browse profile http://localhost:8080
	// browse home http://localhost:8080
	// browse profile http://localhost:8080
	// shop.yaml: the override 'rate' loses to the file's own value in the phase 'browse': write browse.rate=VALUE
}
