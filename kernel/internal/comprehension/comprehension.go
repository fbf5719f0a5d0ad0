// Package comprehension reads the text after "for", and lists its tuples.
package comprehension

import (
	"context"

	"github.com/pdrun/pdrun/kernel/internal/diag"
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
	// Reads names the wires whose values Open needs.
	Reads []string
}

// Tuples lists the tuples of an opened comprehension, in order. It is for one goroutine at a time.
type Tuples interface {
	// Next gives the next tuple, or nil at the end. The slice is reused, but the spans in it stay valid.
	Next(ctx context.Context) ([]value.Value, error)
}

// Compile reads and checks a comprehension. It gives nil after reporting an error.
func Compile(text syntax.Fragment, scope Scope) *Plan {
	scope.Fail(text.Errorf("comprehensions are not supported yet"))
	return nil
}

// Open evaluates the sources, given the values of Reads.
func (p *Plan) Open(ctx context.Context, reads []value.Value) (Tuples, error) { return nil, ctx.Err() }
