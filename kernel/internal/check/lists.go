package check

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const listHint = `a list is fixed text: quote a word that is meant as text, or use json_array(..) or "{a}, {b}" for values`

// list gives the text of a list, whose items are literals and bare words.
func (c *checker) list(e *env, list *syntax.List) graph.Ref {
	items := make([]string, len(list.Items))
	for i, item := range list.Items {
		names := syntax.Names(item)
		if at := slices.IndexFunc(names, func(n *syntax.Name) bool { return c.binds(e, n.Text) }); at >= 0 {
			return c.fail(names[at].Errorf("a list cannot hold the wire '%s'", names[at].Text).WithHint(listHint))
		}
		var ok bool
		if items[i], ok = itemText(item); !ok {
			return c.fail(item.Position().Errorf("a list cannot hold an expression").WithHint(listHint))
		}
	}
	return c.literal(value.OfStr(strings.Join(items, ", ")))
}

func itemText(item syntax.Expr) (string, bool) {
	switch item := item.(type) {
	case *syntax.Literal:
		return item.Value.String(), true
	case *syntax.Interpolation:
		return item.Raw, true
	case *syntax.Name:
		return item.Text, true
	case *syntax.Unary:
		if number, ok := item.Operand.(*syntax.Literal); ok && item.Op == "-" && number.Value.Type != value.Str {
			return "-" + number.Value.String(), true
		}
	}
	return "", false
}
