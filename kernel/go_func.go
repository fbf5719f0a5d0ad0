package kernel

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// declareFunc declares a Go func as a node, with the ports that wireTypeOf gives its parameters and results. The func may be
// variadic, has at least one result, and may end in an error, which the node returns as it is. It may keep its
// arguments. Its panics are not caught.
func declareFunc(name string, f any, traits fn.Traits) (*fn.Decl, error) {
	if !syntax.IsName(name) || name == "if" {
		return nil, fmt.Errorf("function %q: a program cannot call that name", name)
	}
	rv := reflect.ValueOf(f)
	if rv.Kind() != reflect.Func || rv.IsNil() {
		return nil, fmt.Errorf("function %q: need a func that is not nil, got %T", name, f)
	}
	g := newGoFunc(rv)
	if len(g.results) == 0 {
		return nil, fmt.Errorf("function %q: %T gives no value", name, f)
	}
	for i, result := range g.results {
		t := rv.Type().Out(i)
		if t == errorType {
			return nil, fmt.Errorf("function %q: only the last result of %T may be an error", name, f)
		}
		if result == value.Dyn || mayBeNil(t) {
			traits |= fn.GivesNone
		}
	}
	body, ok := directBody(f)
	if !ok || traits&fn.SeesNone != 0 {
		body = fn.General(g.call)
	}
	return &fn.Decl{Name: name, Sig: g.signature(), Doc: "A function of the host.", Traits: traits, Body: body}, nil
}

// goFunc calls a func through reflection.
type goFunc struct {
	f reflect.Value
	// params ends in the element type if the func is variadic.
	params  []reflect.Type
	results []value.Type
	fails   bool
}

func newGoFunc(f reflect.Value) *goFunc {
	t := f.Type()
	g := &goFunc{f: f, params: slices.Collect(t.Ins())}
	if last := len(g.params) - 1; t.IsVariadic() {
		g.params[last] = g.params[last].Elem()
	}
	for i := range t.NumOut() {
		if g.fails = i == t.NumOut()-1 && t.Out(i) == errorType; !g.fails {
			g.results = append(g.results, wireTypeOf(t.Out(i)))
		}
	}
	return g
}

func (g *goFunc) signature() string {
	var params, results []string
	for i, t := range g.params {
		keyword := wireTypeOf(t).String()
		if wireTypeOf(t) == value.Dyn || t == bigType || t == ratType || t == uuidType { // Each of these is read from several types.
			keyword = "any"
		}
		params = append(params, fmt.Sprintf("arg%d: %s", i+1, keyword))
	}
	if g.f.Type().IsVariadic() {
		params[len(params)-1] += "..."
	}
	for _, t := range g.results {
		results = append(results, t.String())
	}
	if len(results) == 1 {
		return fmt.Sprintf("(%s) -> %s", strings.Join(params, ", "), results[0])
	}
	return fmt.Sprintf("(%s) -> (%s)", strings.Join(params, ", "), strings.Join(results, ", "))
}

func (g *goFunc) call(r *fn.Row) error {
	args := make([]reflect.Value, r.Len())
	for i := range args {
		var err error
		if args[i], err = argument(r.Arg(i), g.params[min(i, len(g.params)-1)]); err != nil {
			return fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	out := g.f.Call(args)
	if g.fails {
		if err, _ := reflect.TypeAssert[error](out[len(out)-1]); err != nil {
			return err
		}
	}
	for i, t := range g.results {
		if err := setResult(r, i, out[i], t); err != nil {
			return fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	return nil
}

// argument converts v to a form that outlives the row.
func argument(v value.Value, t reflect.Type) (reflect.Value, error) {
	if to := wireTypeOf(t); (to == value.Str || to == value.Dyn) && v.Type != value.Handle {
		v.Span = strings.Clone(v.Span)
	}
	return toReflected(v, t)
}

func setResult(r *fn.Row, i int, result reflect.Value, t value.Type) error {
	v, err := fromReflected(result, t)
	if err != nil {
		return err
	}
	if v, err = adapt.Convert(v, t); err != nil { // The type of an int or a *big.Int depends on its sign.
		return err
	}
	return r.Set(i, v)
}
