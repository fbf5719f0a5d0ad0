package emit_test

import (
	"fmt"
	"log"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// tabs is a format of one's own: values with tabs between them, and no header.
type tabs struct{}

func (tabs) Header([]kernel.Wire) []byte { return nil }

func (tabs) NewEncoder(b *kernel.Batch) emit.Encoder {
	before := make([]string, len(b.Wires()))
	for i := 1; i < len(before); i++ {
		before[i] = "\t"
	}
	return b.NewEncoder(kernel.DisplayForm, before, "\n")
}

// A format usually goes in actors.Rows. Here each one encodes a batch directly.
func Example() {
	program, err := kernel.Compile("id := cycle + 1\nname := 'a,{id}'")
	if err != nil {
		log.Fatal(err)
	}
	state, err := program.NewState()
	if err != nil {
		log.Fatal(err)
	}
	batch, err := state.NewBatch("id", "name")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := batch.Fill(0, 1); err != nil {
		log.Fatal(err)
	}
	for _, format := range []emit.Format{emit.CSV(), emit.JSONL(), tabs{}} {
		fmt.Printf("%s", format.NewEncoder(batch).Append(format.Header(batch.Wires())))
	}
	// Output:
	// id,name
	// 1,"a,1"
	// {"id":1,"name":"a,1"}
	// 1	a,1
}
