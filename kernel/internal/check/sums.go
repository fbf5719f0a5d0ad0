package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library/arith"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// run is some of a tree of "+" and "-". Integers and texts wait as terms until the run ends, since integers are judged
// by their end result, and texts are joined in one step. Anything else is a single term.
type run struct {
	terms []term
	// signed says that the result is, and text that the terms are joined.
	signed, text bool
	at           diag.Pos
}

type term struct {
	operand
	subtracted bool
}

func isSum(x syntax.Expr) bool {
	b, ok := x.(*syntax.Binary)
	return ok && (b.Op == "+" || b.Op == "-")
}

func single(o operand) run {
	if !o.ref.OK() {
		return run{terms: []term{{}}}
	}
	return run{terms: []term{{operand: o}}, text: o.kind() == value.Str}
}

// kind is the type of the run by itself.
func (r run) kind() value.Type {
	switch {
	case len(r.terms) == 1:
		return r.terms[0].kind()
	case r.text:
		return value.Str
	case r.signed:
		return value.I64
	default:
		return value.U64
	}
}

// sum checks a tree of "+" and "-", or one of its leaves.
func (c *checker) sum(e *env, x syntax.Expr) run {
	if !isSum(x) {
		return single(c.expr(e, x))
	}
	c.enter(x)
	defer c.leave()
	b := x.(*syntax.Binary)
	l, r := c.sum(e, b.Left), c.sum(e, b.Right)
	if !l.terms[0].ref.OK() || !r.terms[0].ref.OK() {
		return single(operand{})
	}
	l, r = c.numeralTerm(l, r), c.numeralTerm(r, l)
	if len(l.terms) == 1 {
		l = single(c.signedBeside(l.terms[0].operand, r.kind()))
	}
	if len(r.terms) == 1 {
		r = single(c.signedBeside(r.terms[0].operand, l.kind()))
	}
	switch {
	case b.Op == "+" && (l.text || r.text):
		return run{terms: append(c.textTerms(c.joinedTerm(l, r, b.Pos)), c.textTerms(c.joinedTerm(r, l, b.Pos))...), text: true, at: b.Pos}
	case addsExactly(l.kind(), r.kind()):
		signed := signedPair(l.kind(), r.kind())
		for _, t := range r.terms {
			l.terms = append(l.terms, term{t.operand, t.subtracted != (b.Op == "-")})
		}
		return run{terms: l.terms, signed: signed, at: b.Pos}
	}
	return single(operand{ref: c.binary(b.Op, b.Pos, c.endBeside(l, r.kind()), c.endBeside(r, l.kind()))})
}

func addsExactly(a, b value.Type) bool {
	return a == value.U64 && b == value.U64 || signedPair(a, b) && a.IsWord() && b.IsWord()
}

// textTerms gives what a run adds to a text. A sum of numbers adds its result.
func (c *checker) textTerms(r run) []term {
	if r.text {
		return r.terms
	}
	return []term{{operand: c.end(r, r.kind())}}
}

// endBeside ends a run that goes on with a float, a decimal, a time or a dyn. Those can be negative, so the run may be too.
func (c *checker) endBeside(r run, other value.Type) operand {
	switch {
	case other == value.Dyn:
		return c.end(r, value.Dyn)
	case (other == value.I128 || other.IsLogical()) && slices.ContainsFunc(r.terms, func(t term) bool { return t.subtracted }):
		return c.end(r, value.I64)
	case other.IsFloat():
		return c.end(r, value.F64)
	default:
		return c.end(r, r.kind())
	}
}

// end builds a run. If it is one of integers and may be negative, it gets the given type.
func (c *checker) end(r run, t value.Type) operand {
	if len(r.terms) == 1 {
		return r.terms[0].operand
	}
	refs, terms, subtracts := make([]graph.Ref, len(r.terms)), make([]arith.Term, len(r.terms)), false
	for i, x := range r.terms {
		if !x.ref.OK() {
			return operand{}
		}
		refs[i], terms[i] = x.ref, arith.Term{Signed: x.ref.Type().IsSigned(), Subtracted: x.subtracted}
		subtracts = subtracts || x.subtracted
	}
	switch {
	case r.text:
		return operand{ref: c.builtin("str_concat", r.at, refs...)}
	case r.signed || subtracts:
		return operand{ref: c.apply(arith.Sum(terms, t), r.at, refs...)}
	}
	total := refs[0]
	for _, ref := range refs[1:] {
		total = c.builtin("u64_add", r.at, total, ref)
	}
	return operand{ref: total}
}
