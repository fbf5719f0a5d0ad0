package cone

import (
	"cmp"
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

// Capture gives the value that a captured constant takes. If it fails and is optional, that is None, and the call
// that takes it reports the failure.
func Capture(n *graph.Node, evaluate func(graph.Ref) (value.Value, error)) (value.Value, error) {
	v, err := evaluate(n.Init)
	if err != nil && n.Optional {
		return value.Value{}, nil
	}
	return v, err
}

// Specialise makes a call's body from the constants that evaluate gives, and reports whether they differ from the last.
// An optional call that cannot be made gets a body that fails.
func (l *Late) Specialise(n *graph.Node, evaluate func(graph.Ref) (value.Value, error)) (changed bool, err error) {
	call, last := n.Call, l.calls[n]
	var body fn.Body
	if call.Consts, err = constants(n, evaluate); err == nil {
		if slices.Equal(last.consts, call.Consts) {
			return false, nil
		}
		body, err = n.Decl.Make(&call)
	}
	switch {
	case err != nil && !n.Optional:
		return false, err
	case err != nil:
		body = fn.Failing(err)
	case l.size-last.body.Size+body.Size > maxTables:
		return false, errTables
	}
	if l.calls == nil {
		l.calls = map[*graph.Node]lateCall{}
	}
	l.calls[n], l.size = lateCall{call.Consts, body, []fn.Bound{n.Bind(body)}}, l.size-last.body.Size+body.Size
	return true, nil
}

func constants(n *graph.Node, evaluate func(graph.Ref) (value.Value, error)) ([]value.Value, error) {
	consts := make([]value.Value, len(n.Late))
	for i, ref := range n.Late {
		var err error
		if consts[i], err = evaluate(ref); err == nil && consts[i].IsNone() {
			if init := ref.Node.Init; init.OK() {
				_, err = evaluate(init)
			}
			err = cmp.Or(err, errNoneConstant)
		}
		if err != nil {
			return nil, err
		}
	}
	return consts, nil
}

// Body is the body of any call.
func (l *Late) Body(n *graph.Node) fn.Body {
	if n.Late != nil {
		return l.calls[n].body
	}
	return n.Body
}
