package syntax_test

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// show prints a node so that its structure is plain.
func show(node any) string {
	switch n := node.(type) {
	case *syntax.Literal:
		return string(value.AppendJSON(nil, n.Value))
	case *syntax.Interpolation:
		return fmt.Sprintf("%q<%s>", n.Text, showAll(n.Holes))
	case *syntax.Name:
		return n.Text
	case syntax.Name:
		return n.Text
	case *syntax.Call:
		return n.Text + "(" + showAll(n.Args) + ")"
	case syntax.Arg:
		return strings.TrimPrefix(n.Label.Text+":"+show(n.Value), ":")
	case *syntax.Unary:
		return "(" + n.Op + show(n.Operand) + ")"
	case *syntax.Binary:
		return "(" + show(n.Left) + " " + n.Op + " " + show(n.Right) + ")"
	case *syntax.Cast:
		return "(" + show(n.Operand) + " as " + n.Type.String() + ")"
	case *syntax.List:
		return "[" + showAll(n.Items) + "]"
	case syntax.Slot:
		return strings.TrimSuffix(n.Text+":"+n.Type.String(), ":none")
	case *syntax.Input:
		return "input(" + showAll(n.Slots) + ")"
	case *syntax.Extern:
		return "extern " + show(n.Slot) + "=" + show(n.Default)
	case *syntax.Binding:
		word := func(w string, on bool) string { return strings.Repeat(w, int(value.Bit(on))) }
		return word("const ", n.Const) + word("shared ", n.Shared) + word("volatile ", n.Volatile) +
			show(n.Slot) + "=" + show(n.Value)
	case *syntax.Unpack:
		return "(" + showAll(n.Targets) + ")=" + show(n.Value)
	case *syntax.Module:
		return n.Text + "(" + showAll(n.Params) + ")(" + showAll(n.Results) + "){" + showAll(n.Body) + "}"
	case *syntax.Pragma:
		return "pragma " + n.Text
	default:
		return ""
	}
}

func showAll[T any](nodes []T) string {
	var parts []string
	for _, n := range nodes {
		parts = append(parts, show(n))
	}
	return strings.Join(parts, ", ")
}
