package check

import (
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const roundingHint = "choose a rounding: f64_to_u64, round_to_u64, floor_to_u64, ceil_to_u64 or round_to_i64"

// passOn carries the volatile modifier of a binding that calls nothing itself.
var passOn = &fn.Decl{Name: "volatile", Sig: "(input: any) -> any", Body: fn.General(func(r *fn.Row) error {
	return r.Set(0, r.Arg(0))
})}

func (c *checker) literal(v value.Value) graph.Ref {
	if v.IsNone() {
		return c.null(value.Dyn)
	}
	return c.graph.Add(&graph.Node{Kind: graph.Literal, Types: []value.Type{v.Type}, Values: []value.Value{v}, Wire: c.wire}).Result()
}

// literalFrom is a literal that stands for another form of a known value.
func (c *checker) literalFrom(v value.Value, from graph.Ref) graph.Ref {
	ref := c.literal(v)
	ref.Node.FoldedFrom = []graph.Ref{from}
	return ref
}

func (c *checker) source(kind graph.Kind, name syntax.Name, t value.Type) *graph.Node {
	n := &graph.Node{Kind: kind, Types: []value.Type{t}, Wire: name.Text, Pos: name.Pos}
	if (kind == graph.Outer || kind == graph.Extern) && c.parent == nil && c.Outer != nil {
		if kind == graph.Outer && c.Outer.Volatile(name.Text) {
			n.Traits = fn.Volatile
		}
		if outer := c.Outer.Definition(name.Text); outer.OK() {
			n.Written = outer.Node.Written
			if kind == graph.Outer {
				n.Digits, n.Exact = digitsOf(outer), outer.Node.Exact
			}
		}
		if kind == graph.Outer {
			n.Numeral = c.outerNumeral(name.Text)
		}
	}
	return c.graph.Add(n)
}

// node adds a call whose arguments have their port types, and folds it if it can.
func (c *checker) node(decl *fn.Decl, at diag.Pos, wires, consts []graph.Ref, results []value.Type) graph.Ref {
	n := &graph.Node{Decl: decl, Args: wires, Types: results, Traits: decl.Traits, Truth: decl.Truth, Wire: c.wire, Unnamed: c.inPart, Pos: at}
	if c.volatile {
		n.Traits |= fn.Volatile
	}
	n.Call.Dir, n.Call.External, n.Call.Wire = c.Dir, c.External, c.wire
	for _, w := range wires {
		n.Call.Wires = append(n.Call.Wires, w.Type())
	}
	for _, k := range consts {
		v, ok := k.Literal()
		if n.Call.Consts = append(n.Call.Consts, v); !ok || v.IsNone() {
			n.Late = consts
		}
	}
	var err error
	if n.Late == nil {
		n.Body, err = decl.Make(&n.Call)
	}
	if err == nil {
		if err = graph.Fold(c.graph.Add(n)); err != nil && !errors.Is(err, value.ErrTooLarge) {
			c.unfolded, err = append(c.unfolded, unfolded{n, at.Errorf("%s: %w", decl.Name, err)}), nil
		}
	}
	if err != nil {
		return c.fail(at.Errorf("%s: %w", decl.Name, err))
	}
	if c.folded += footprint(n); c.folded > maxFolded {
		c.refuse(at, "MiB of constant values and tables", maxFolded>>20)
	}
	return n.Result()
}

// unfolded is a call on literals that fails. It stays a call, since it may lie in a branch that is never taken.
type unfolded struct {
	node *graph.Node
	err  *diag.Error
}

// reportUnfolded ends the checking of a graph: it reports the calls on literals that fail outside any branch.
func (c *checker) reportUnfolded(results ...graph.Ref) {
	c.graph.MarkOptional(results)
	for _, u := range c.unfolded {
		if !u.node.Optional {
			c.fail(u.err)
		}
	}
}

// footprint is the bytes of a call's body and folded results. Its constants stand for what the body parsed from them.
func footprint(n *graph.Node) int {
	size := n.Body.Size
	for _, v := range n.Call.Consts {
		size += len(v.Span)
	}
	for _, v := range n.Values {
		size += len(v.Span)
	}
	return size
}

// connect brings a result to the type of a port, through an in-graph adapter if it needs one.
func (c *checker) connect(ref graph.Ref, to value.Type, at diag.Pos) graph.Ref {
	if ref = c.logicalLiteral(c.numberFor(ref, to), to); !ref.OK() || to == fn.Any || ref.Type() == to || ref.Type() == value.Dyn || adapt.InGraph(ref.Type(), to) {
		return c.coerce(ref, to, at)
	}
	// Source has no signed or narrow literals, so a number that fits stands for one.
	if v, ok := ref.Literal(); ok && to.IsInteger() && to != value.U64 && (v.Type == value.U64 || v.Type == value.F64) {
		if v, err := fit(v, to); err == nil {
			return c.literalFrom(v, ref)
		}
	}
	err := &diag.Error{Pos: at, Err: mismatch(ref.Type(), to)}
	if ref.Type().IsFloat() && to.IsInteger() {
		err.Hint = roundingHint
	} else if (to.IsLogical() || ref.Type().IsLogical()) && adapt.Boundary(ref.Type(), to) {
		err.Hint = "convert it with 'as " + to.String() + "'"
	}
	return c.fail(err)
}

// coerce is connect with the boundary adapters too, which may fail when they run.
func (c *checker) coerce(ref graph.Ref, to value.Type, at diag.Pos) graph.Ref {
	if ref = c.numberFor(ref, to); !ref.OK() || to == fn.Any || ref.Type() == to {
		return ref
	}
	if v := digitsOf(ref); decimal.IsText(v) && to.IsDecimal() { // It may have more digits than its float.
		ref = c.literalFrom(v, ref)
	}
	from, decl := ref.Type(), passOn
	if to != value.Dyn {
		if from != value.Dyn && !adapt.Boundary(from, to) {
			return c.fail(&diag.Error{Pos: at, Err: mismatch(from, to)})
		}
		decl = adapt.Decl(from, to)
	}
	return c.node(decl, at, []graph.Ref{ref}, nil, []value.Type{to})
}

func mismatch(from, to value.Type) error {
	return fmt.Errorf("%w: cannot connect %s output to %s input", value.ErrTypeMismatch, from, to)
}
