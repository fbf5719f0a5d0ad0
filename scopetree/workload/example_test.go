package workload_test

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// Load checks the file, and shows the place of a fault.
func ExampleLoad() {
	const source = `
phases:
  browse:
    cylces: 10
    ops: {home: {uri: /}}
`
	_, err := workload.Load("shop.yaml", []byte(source), workload.Options{})
	message, _, _ := strings.Cut(err.Error(), "\n")
	fmt.Println(message)
	// Output:
	// shop.yaml:4:5: the key 'cylces' is not supported in the phase 'browse'; did you mean 'cycles'?
}
