//go:build chaos

package fault_test

import (
	"context"
	"fmt"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/fault"
)

// A hook runs between the steps of a write, and so can see how far the write has come. Once it is removed, the marks do
// nothing.
func ExampleInstall() {
	cell := cellbus.New(cellbus.NewBus(), "old")
	remove, _ := fault.Install(context.Background(), func(point string, mayPanic bool) {
		fmt.Printf("%s (revision %d, may panic: %v)\n", point, cell.Signal().Revision(), mayPanic)
	})
	cell.Store("new")
	fault.Crash("between two cycles")
	remove()
	cell.Store("unseen")
	// Output:
	// publish: start (revision 0, may panic: false)
	// publish: intent set (revision 0, may panic: false)
	// publish: revision bumped (revision 1, may panic: false)
	// between two cycles (revision 1, may panic: true)
}
