package cone

import (
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxTables is the limit in bytes on the tables that one scope builds when it starts.
const maxTables = 4 * value.MaxSize

var (
	errNoneConstant = errors.New("a constant argument is None")
	errTables       = errors.New("the tables made when the scope starts pass the limit of 1024 MiB")
)

// Late has the bodies of the calls whose constants are captured when a scope starts. The zero value is ready.
type Late struct {
	calls map[*graph.Node]lateCall
	size  int
}

type lateCall struct {
	consts []value.Value
	body   fn.Body
	bound  []fn.Bound
}

// Specialise makes a call's body from the constants that evaluate gives, and reports whether they differ from the last.
func (l *Late) Specialise(n *graph.Node, evaluate func(graph.Ref) (value.Value, error)) (changed bool, err error) {
	call := n.Call
	call.Consts = make([]value.Value, len(n.Late))
	for i, ref := range n.Late {
		if call.Consts[i], err = evaluate(ref); err != nil {
			return false, err
		}
		if call.Consts[i].IsNone() {
			return false, errNoneConstant
		}
	}
	last := l.calls[n]
	if slices.Equal(last.consts, call.Consts) {
		return false, nil
	}
	body, err := n.Decl.Make(&call)
	if err != nil {
		return false, err
	}
	if l.size-last.body.Size+body.Size > maxTables {
		return false, errTables
	}
	if l.calls == nil {
		l.calls = map[*graph.Node]lateCall{}
	}
	l.calls[n], l.size = lateCall{call.Consts, body, []fn.Bound{n.Bind(body)}}, l.size-last.body.Size+body.Size
	return true, nil
}

// Body is the body of any call.
func (l *Late) Body(n *graph.Node) fn.Body {
	if n.Late != nil {
		return l.calls[n].body
	}
	return n.Body
}
