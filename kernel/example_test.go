package kernel_test

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"

	"github.com/pdrun/pdrun/kernel"
)

// Compile a program once, then pull its wires for any cycle.
func Example() {
	program, err := kernel.Compile(`
		input cycle: u64
		id := cycle * 10 + 1
		name := "user-{id}"
	`)
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	for _, cycle := range []uint64{0, 1, 1000} {
		state.SetInputs(cycle)
		name, err := state.Pull("name")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(name)
	}
	// Output:
	// user-1
	// user-11
	// user-10001
}

func ExampleOutputOf() {
	program, err := kernel.Compile("input cycle: u64\nsquare := cycle * cycle")
	if err != nil {
		log.Fatal(err)
	}
	square, err := kernel.OutputOf[uint64](program, "square")
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	var sum uint64
	for cycle := range uint64(10) {
		state.SetInputs(cycle)
		n, err := square.Pull(state)
		if err != nil {
			log.Fatal(err)
		}
		sum += n
	}
	fmt.Println(sum)
	// Output: 285
}

func ExampleRow() {
	program, err := kernel.Compile("input cycle: u64\nid := cycle + 100\nprice := to_f64(cycle) * 0.5")
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	row := state.NewRow()
	id, err := kernel.FieldOf[uint64](row, "id")
	if err != nil {
		log.Fatal(err)
	}
	price, err := kernel.FieldOf[float64](row, "price")
	if err != nil {
		log.Fatal(err)
	}
	for _, cycle := range []uint64{7, 0, 3} {
		if err := row.At(cycle); err != nil {
			log.Fatal(err)
		}
		fmt.Println(id.Get(), price.Get())
	}
	// Output:
	// 107 3.5
	// 100 0
	// 103 1.5
}

func ExampleWithFunc() {
	stars := func(n uint64) string { return strings.Repeat("*", int(n%6)) }
	program, err := kernel.Compile("input cycle: u64\nrating := stars(cycle + 1)", kernel.WithFunc("stars", stars))
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	state.SetInputs(3)
	fmt.Println(state.Pull("rating"))
	// Output: **** <nil>
}

func ExampleEval() {
	fmt.Println(kernel.Eval[uint64]("4 * 1024"))
	fmt.Println(kernel.Eval[string]("4 * 1024"))
	// Output:
	// 4096 <nil>
	// 4096 <nil>
}

func ExampleWithEvents() {
	events := slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}})
	program, err := kernel.Compile("input cycle: u64\nid := log_info(cycle * 2)", kernel.WithEvents(events))
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	state.SetInputs(21)
	if _, err := state.Pull("id"); err != nil {
		log.Fatal(err)
	}
	// Output: level=INFO msg=log_info wire=id cycle=21 type=u64 value=42
}

// Fill may give fewer rows than it is asked for, so it is called in a loop.
func ExampleBatch() {
	program, err := kernel.Compile(`
		input cycle: u64
		id := cycle + 100
		price := to_f64(cycle) * 0.5
		name := "item-{id}"
	`)
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	batch, err := state.NewBatch("id", "price", "name")
	if err != nil {
		log.Fatal(err)
	}
	for next, end := uint64(0), uint64(3); next < end; {
		rows, err := batch.Fill(next, int(end-next))
		if err != nil {
			log.Fatal(err)
		}
		ids, prices := batch.Uint64s(0), batch.Float64s(1)
		for row := range rows {
			fmt.Printf("%d %.2f %s\n", ids[row], prices[row], batch.Bytes(2, row))
		}
		next += uint64(rows)
	}
	// Output:
	// 100 0.00 item-100
	// 101 0.50 item-101
	// 102 1.00 item-102
}
