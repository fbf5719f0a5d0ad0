package check

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// argument is a checked argument and its place.
type argument struct {
	ref graph.Ref
	at  diag.Pos
}

// call gives the results of a call, or nil after an error. For guessed, see operand.
func (c *checker) call(e *env, x *syntax.Call) (results []graph.Ref, guessed bool) {
	if x.File != nil && len(x.File.Sections) > 1 { // A path starts from the file that makes the call.
		defer func(dir string) { c.Dir = dir }(c.Dir)
		c.Dir = filepath.Dir(x.Section().Name)
	}
	if x.Text == "if" {
		return valid(c.conditional(e, x)), true
	}
	if t, field := c.field(x.Text); t != nil {
		return valid(c.fieldCall(e, x, t, field)), false
	}
	if over := c.spanned(e, x); over != nil {
		return valid(c.aggregate(e, x, over)), false
	}
	decl := c.Funcs[x.Text]
	if decl == nil || e.unit == c.standard {
		decl = library.Lookup(x.Text)
	}
	if m, u, failed := c.moduleFor(e, x, decl); failed {
		return nil, false
	} else if m != nil {
		return c.expand(e, x, m, u), true
	}
	if decl != nil && decl.OfRow {
		return valid(c.draw(e, x, decl)), false
	}
	if decl != nil {
		ref := c.function(e, x, decl)
		if !ref.OK() {
			return nil, false
		}
		for port := range ref.Node.Types {
			results = append(results, graph.Ref{Node: ref.Node, Port: port})
		}
		return results, c.signature(decl).Results[0] == fn.Any
	}
	if controlSignatures[x.Text] != "" {
		return valid(c.controlCall(e, x)), false
	}
	if why := library.Unsupported(x.Text); why != "" {
		c.fail(x.Errorf("'%s' is not supported: %s", x.Text, why))
		return nil, false
	}
	if m := c.standardUnit().modules[x.Text]; m != nil {
		return c.expandStandard(e, x, m), true
	}
	if c.failedAt(x.Pos) {
		return nil, false
	}
	if name, _, dotted := strings.Cut(x.Text, "__"); dotted && len(c.tables) > 0 {
		c.fail(x.Errorf("unknown table: '%s'", name).WithHint(diag.Suggest(name, slices.Sorted(maps.Keys(c.tables)))))
		return nil, false
	}
	known := slices.Concat(library.Names(), slices.Sorted(maps.Keys(e.unit.modules)),
		slices.Sorted(maps.Keys(c.Funcs)), slices.Sorted(maps.Keys(c.standard.modules)))
	if c.Controls != nil {
		known = append(known, slices.Sorted(maps.Keys(controlSignatures))...)
	}
	c.fail(x.Errorf("unknown function: '%s'", x.Text).WithHint(diag.Suggest(x.Text, known)))
	return nil, false
}

func (c *checker) signature(decl *fn.Decl) fn.Signature {
	sig, ok := c.signatures[decl.Sig]
	if !ok {
		sig = decl.Signature()
		c.signatures[decl.Sig] = sig
	}
	return sig
}

// paramAt is the parameter that takes argument i.
func paramAt(sig fn.Signature, i int) (fn.Param, bool) {
	if n := len(sig.Params); i < n || n > 0 && sig.Params[n-1].Variadic {
		return sig.Params[min(i, n-1)], true
	}
	return fn.Param{}, false
}

// inOrder puts each argument that names a parameter in that parameter's place. Any other name is only a remark.
func (c *checker) inOrder(x *syntax.Call, decl *fn.Decl, sig fn.Signature) []syntax.Arg {
	placed := make([]syntax.Arg, len(x.Args))
	var rest []syntax.Arg
	for _, a := range x.Args {
		switch i := slices.IndexFunc(sig.Params, func(p fn.Param) bool { return p.Name == a.Label.Text && !p.Variadic }); {
		case i < 0:
			rest = append(rest, a)
		case i >= len(placed):
			c.fail(a.Label.Errorf("'%s' needs the arguments before '%s' too", x.Text, a.Label.Text).WithHint(usage(decl)))
			return x.Args
		case placed[i].Value != nil:
			c.fail(a.Label.Errorf("'%s' is given twice", a.Label.Text))
			return x.Args
		default:
			placed[i] = a
		}
	}
	for i := range placed {
		if placed[i].Value == nil {
			placed[i], rest = rest[0], rest[1:]
		}
	}
	return placed
}

func (c *checker) function(e *env, x *syntax.Call, decl *fn.Decl) graph.Ref {
	sig := c.signature(decl)
	var args []argument
	for i, a := range c.inOrder(x, decl, sig) {
		p, _ := paramAt(sig, i)
		arg := argument{at: a.Value.Position()}
		if s, ok := a.Value.(*syntax.Interpolation); ok && p.Const && c.meansBraces(e, p, s) {
			arg.ref = c.literal(value.OfStr(s.Raw))
		} else {
			arg.ref = c.argument(e, a.Value, p)
		}
		c.constrain(e, decl, p, arg)
		args = append(args, arg)
	}
	return c.invokeUnrounded(decl, x.Pos, args)
}

// argument checks one argument. A constant one is evaluated once, even in a volatile binding.
func (c *checker) argument(e *env, x syntax.Expr, p fn.Param) graph.Ref {
	volatile := c.volatile
	defer func() { c.volatile = volatile }()
	c.volatile = volatile && !p.Const
	if p.Name == "cond" {
		x = syntax.AsCondition(x)
	}
	ref := c.numberFor(c.passed(e, readAs(p.Type, x)).ref, p.Type)
	if !p.Const || !ref.OK() {
		return ref
	}
	what := fmt.Sprintf("the constant parameter '%s'", p.Name)
	if written := ref.Node.Written; written != "" && !ref.Node.Varies {
		return c.fail(x.Position().Errorf("%s is fixed when the scope starts, so it would not follow '%s'", what, written).
			WithHint("use an operator such as '%', which follows it; or take its value at the start with 'const start := " + written + "'"))
	}
	if ref.Node.Kind != graph.Literal {
		ref = c.atStart(graph.Captured, syntax.Name{Pos: x.Position(), Text: c.wire}, ref, what)
	}
	if !ref.OK() {
		return ref
	}
	from := ref.Type()
	if p.Type.IsLogical() {
		return c.connect(ref, p.Type, x.Position())
	}
	if from == p.Type || from == value.Dyn || from.IsInteger() && p.Type.IsWord() || (from.IsFloat() || from.IsDecimal()) && p.Type == value.F64 {
		return c.coerce(ref, p.Type, x.Position())
	}
	return c.fail(x.Position().Errorf("%w: %s takes %s, not %s", value.ErrTypeMismatch, what, p.Type, from))
}

// meansBraces reports whether the braces in a constant string belong to a format or a regular expression.
func (c *checker) meansBraces(e *env, p fn.Param, s *syntax.Interpolation) bool {
	return p.Name == "format" || p.Name == "pattern" && slices.ContainsFunc(s.Holes, func(hole syntax.Expr) bool {
		name, ok := hole.(*syntax.Name)
		return !ok || !c.binds(e, name.Text)
	})
}

// apply calls a function that takes only wires.
func (c *checker) apply(decl *fn.Decl, at diag.Pos, wires ...graph.Ref) graph.Ref {
	args := make([]argument, len(wires))
	for i, w := range wires {
		args[i] = argument{w, at}
	}
	return c.invoke(decl, at, args)
}

func (c *checker) invoke(decl *fn.Decl, at diag.Pos, args []argument) graph.Ref {
	if slices.ContainsFunc(args, func(a argument) bool { return !a.ref.OK() }) {
		return graph.Ref{}
	}
	sig := c.signature(decl)
	for _, p := range sig.Params[min(len(args), len(sig.Params)):] {
		switch {
		case p.Variadic:
		case p.Default.IsNone():
			return c.fail(at.Errorf("wrong number of inputs for '%s': '%s' is missing", decl.Name, p.Name).WithHint(usage(decl)))
		default:
			args = append(args, argument{c.literal(p.Default), at})
		}
	}
	var wires []argument
	var consts []graph.Ref
	var given, ports []value.Type
	for i, a := range args {
		switch p, ok := paramAt(sig, i); {
		case !ok:
			return c.fail(a.at.Errorf("wrong number of inputs for '%s': it takes %d", decl.Name, i).WithHint(usage(decl)))
		case p.Const:
			consts = append(consts, a.ref)
		default:
			wires, given, ports = append(wires, a), append(given, a.ref.Type()), append(ports, p.Type)
		}
	}
	results := slices.Clone(sig.Results)
	if decl.Shape != nil {
		var err error
		if ports, results, err = decl.Shape(given, len(consts)); err != nil {
			return c.fail(at.Errorf("%s: %w", decl.Name, err).WithHint(usage(decl)))
		}
	} else if results[0] == fn.Any {
		results[0] = given[0]
	}
	if decl.Fraction && given[0].IsInteger() && wires[0].ref.Node.Varies {
		return c.fail(wires[0].at.Errorf("'%s' takes a fraction from 0 to 1, and this is a whole number", decl.Name).
			WithHint("scale a hash down with unit_interval(...)"))
	}
	refs := make([]graph.Ref, len(wires))
	for i, w := range wires {
		if refs[i] = c.connect(w.ref, ports[i], w.at); !refs[i].OK() {
			return refs[i]
		}
	}
	ref := c.node(decl, at, refs, consts, results)
	if sig.Results[0] == fn.Any { // It gives one of its arguments.
		if decl.Choice != nil {
			ref = truthOf(ref, refs...)
		}
		return chosenNumeral(ref, refs...)
	}
	return ref
}

func usage(decl *fn.Decl) string { return decl.Name + decl.Sig }
