package fiber

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// headers lists the different headers that the rows of a program's traversals have, in source order.
func (r Rows) headers(seen [][]byte, program *kernel.Program) [][]byte {
	for _, t := range link.Traversals(program) {
		if _, wires, err := r.columns(t.Body()); err == nil { // Other bodies give no rows, or are refused later.
			header := r.Format.Header(wires)
			if !slices.ContainsFunc(seen, func(other []byte) bool { return bytes.Equal(header, other) }) {
				seen = append(seen, header)
			}
		}
		seen = r.headers(seen, t.Body())
	}
	return seen
}

func mixedHeaders(first, second []byte) error {
	return fmt.Errorf("the traversals give different columns (%s, then %s), and a file in this format has one header; "+
		"name columns that they share, or write JSON Lines", bytes.TrimSpace(first), bytes.TrimSpace(second))
}
