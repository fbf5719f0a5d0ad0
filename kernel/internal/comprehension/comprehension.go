// Package comprehension reads the text after "for", and lists its tuples.
//
// Compile cuts the text at its keywords and commas (scan.go) into a tree of nodes: products of clauses, unions, filters
// and orders. A clause's source evaluates to a sequence, whose values are addressed by position, so a range or a product
// takes no memory however large it is. What reads no wire and no element is evaluated at once, and its faults are
// compile errors.
//
// Plan.Open takes the values of the wires and gives a stream for each node, which writes tuples in place (stream.go). An
// order other than lex sees only axes and their sizes: package order picks the positions, and the axes give their values.
package comprehension

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Scope is the place in a program where a comprehension stands.
type Scope interface {
	// Wire gives the type of a visible wire, and its value if that is known at compile time.
	Wire(name syntax.Name) (t value.Type, known value.Value, ok bool)
	// Producer finds a visible producer, or gives nil.
	Producer(name string) *Plan
	// Func compiles an expression that may read the elements and the visible wires. It reports its own errors, and
	// then gives nil.
	Func(x syntax.Expr, elements []lambda.Param) *lambda.Func
	// Fail reports an error.
	Fail(err *diag.Error)
	// Unbound reports a name that nothing binds: a warning, unless the scope is strict.
	Unbound(err *diag.Error)
	// Doubt reports a degenerate use: a warning, unless the compile is strict.
	Doubt(err *diag.Error)
}

// Plan is a compiled comprehension. It is immutable.
type Plan struct {
	// Text is the comprehension in its normal form, without the "for".
	Text string
	// Elements are the names and types in a tuple.
	Elements []lambda.Param
	// Reads has a key for each wire whose value Open needs. It is the wire's name and the place of the comprehension
	// that names it, because the same name may mean another wire where a producer is traversed.
	Reads []string
	// Traits say whether a call in it, or in its producers, is volatile or has a side effect.
	Traits fn.Traits

	root *node
}

// Tuples lists the tuples of an opened comprehension, in order. It is for one goroutine at a time.
type Tuples interface {
	// Next gives the next tuple, or nil at the end. The slice is reused, but the spans in it stay valid.
	// A search that the context stops goes on at the next call.
	Next(ctx context.Context) ([]value.Value, error)
}

// Compile reads and checks a comprehension. It gives nil after reporting an error.
func Compile(text syntax.Fragment, scope Scope) (plan *Plan) {
	defer func() {
		if r := recover(); r != nil && r != (abandoned{}) {
			panic(r)
		}
	}()
	c := &compiler{scope: scope, keySuffix: keyMark + strconv.Itoa(text.Offset)}
	root := c.comprehension(text)
	return &Plan{Text: root.text, Elements: root.elements, Reads: c.reads, Traits: c.traits, root: root}
}

// keyMark parts a key's name from its place. No name holds it.
const keyMark = "@"

// NameOf gives the wire's name in one of a plan's Reads.
func NameOf(key string) string {
	name, _, _ := strings.Cut(key, keyMark)
	return name
}

// Open evaluates the sources, given the values of Reads.
func (p *Plan) Open(ctx context.Context, reads []value.Value) (Tuples, error) {
	n := len(p.Elements)
	values := make([]value.Value, n+len(reads))
	copy(values[n:], reads)
	r := &run{names: p.Reads, tuple: values[:n:n], reads: values[n:]}
	var err error
	if r.stream, err = p.root.open(ctx, r); err != nil {
		return nil, err
	}
	return r, nil
}

// run is an opened comprehension. Its streams and axes all write to one tuple.
type run struct {
	names        []string
	reads, tuple []value.Value
	stream       stream
	calls        map[*lambda.Func]*call
	ticks        uint32
	ended        bool
}

// Next implements Tuples.
func (r *run) Next(ctx context.Context) ([]value.Value, error) {
	if r.ended {
		return nil, nil
	}
	ok, err := r.stream.next(ctx)
	if !ok || err != nil {
		r.ended = err == nil || !errors.Is(err, ctx.Err())
		return nil, err
	}
	return r.tuple, nil
}

// wire finds a wire by its key, since a producer's nodes serve plans whose Reads differ.
func (r *run) wire(key string) value.Value { return r.reads[slices.Index(r.names, key)] }

// member makes a run with the same wires and a tuple of its own.
func (r *run) member() *run {
	return &run{names: r.names, reads: r.reads, tuple: make([]value.Value, len(r.tuple))}
}

// poll looks at the context now and then, for loops that may go long without a tuple.
func (r *run) poll(ctx context.Context) error {
	if r.ticks++; r.ticks%order.StepsPerPoll != 0 {
		return nil
	}
	return ctx.Err()
}
