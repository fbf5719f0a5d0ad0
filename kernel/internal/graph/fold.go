package graph

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Fold turns a pure call on literals into a literal. It runs as each node is added, since a constant position needs
// the value at once. The error is the call's own failure.
func Fold(n *Node) (err error) {
	if n.Kind != Call || n.Late != nil || n.Traits&fn.Impure != 0 {
		return nil
	}
	for _, a := range n.Args {
		if v, ok := a.Literal(); !ok || v.IsNone() {
			return nil
		}
	}
	args := make([]value.Value, len(n.Args))
	for i, a := range n.Args {
		args[i], _ = a.Literal()
	}
	defer func() { // A host's function may panic.
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	values, err := n.Body.Apply(args, n.Types)
	if err != nil {
		return err
	}
	*n = Node{Kind: Literal, Types: n.Types, Wire: n.Wire, Pos: n.Pos, Values: values, Decl: n.Decl, Truth: n.Truth, FoldedFrom: n.Args}
	n.Nullable = n.mayBeNone()
	return nil
}
