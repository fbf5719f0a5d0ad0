package fault_test

import (
	"fmt"

	"github.com/pdrun/pdrun/cellbus/fault"
)

// A mark stands between two steps whose order matters. It does nothing until the chaos tests set a hook.
func Example() {
	fmt.Println("revision read")
	fault.Pause("example: revision read")
	fmt.Println("value read")
	// Output:
	// revision read
	// value read
}
