package cellbus_test

import (
	"fmt"

	"github.com/pdrun/pdrun/cellbus"
)

// A reader keeps its own copy of a value, and goes back to the cell only when the revision has moved.
func Example() {
	bus := cellbus.NewBus()
	defer bus.Close()
	phase := cellbus.New(bus, "warm-up")

	watch := cellbus.NewWatch(phase.Signal())
	poll := cellbus.NewPoll(watch)
	cached, _ := phase.Load()
	read := func() {
		moved := poll.Moved()
		if moved {
			watch.Look()
			cached, _ = phase.Load()
			watch.Accept()
		}
		fmt.Println(cached, moved)
	}

	read()
	phase.Store("steady")
	read()
	read()
	// Output:
	// warm-up false
	// steady true
	// steady false
}
