package graph

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Fold turns a pure call on literals into a literal. It runs as each node is added, since a constant position needs
// the value at once. The error is the call's own failure.
func Fold(n *Node) (err error) {
	if n.Kind != Call || n.Late != nil || n.Traits&(fn.Volatile|fn.SideEffect) != 0 {
		return nil
	}
	for _, a := range n.Args {
		if v, ok := a.Literal(); !ok || v.IsNone() {
			return nil
		}
	}
	f := fn.NewFrame(len(n.Args) + len(n.Types))
	slots := make([]fn.Slot, len(f.Types))
	for i := range slots {
		slots[i] = fn.Slot(i)
	}
	for i, a := range n.Args {
		f.Put(slots[i], a.Node.Values[a.Port])
	}
	results := slots[len(n.Args):]
	copy(f.Types[len(n.Args):], n.Types)

	defer func() { // A host's function may panic.
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	if err := n.Body.Bind(slots[:len(n.Args)], results)(&f); err != nil {
		return err
	}
	values := make([]value.Value, len(results))
	for i, s := range results {
		values[i] = f.Get(s)
	}
	*n = Node{Kind: Literal, Types: n.Types, Wire: n.Wire, Pos: n.Pos, Values: values, Decl: n.Decl}
	return nil
}
