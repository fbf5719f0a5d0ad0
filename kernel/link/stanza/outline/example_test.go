package outline_test

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

func ExampleOfStatements() {
	o := outline.OfStatements("shared total := 0 // of orders\nlabel := \"user {hash(cycle) % users}\"")
	fmt.Println(o.Declares[0].Name, o.Declares[0].Shared, o.Declares[1].Name, o.Reads)
	// Output: total true label [users cycle]
}
