package check

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/textplan"
	"github.com/pdrun/pdrun/kernel/internal/tile"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// tileBuilder turns the pieces of a template into one flat plan.
type tileBuilder struct {
	c    *checker
	e    *env
	tile *syntax.Tile
	// budget is the number of pieces that a projection here may unroll to.
	budget int
	// conditions are those of the branches around the pieces, and guards say which arm they are in.
	conditions []graph.Ref
	guards     []bool
	quotes

	plan []textplan.Piece
	args []graph.Ref
	// shape is the template with what is known at compile time carried out, and raw says that it has a raw hole or separator.
	shape       []tile.Piece
	raw, failed bool
}

// quotes is the place in a JSON text, as far as its static part shows.
type quotes struct{ inString, escaped bool }

func (q *quotes) read(text string) {
	for i := range len(text) {
		q.inString = q.inString != (text[i] == '"' && !q.escaped)
		q.escaped = q.inString && text[i] == '\\' && !q.escaped
	}
}

// fork starts another plan at the same place.
func (l *tileBuilder) fork() *tileBuilder {
	return &tileBuilder{c: l.c, e: l.e, tile: l.tile, budget: l.budget, conditions: l.conditions, guards: l.guards, quotes: l.quotes}
}

func (l *tileBuilder) add(pieces []tile.Piece) {
	for _, p := range pieces {
		switch p := p.(type) {
		case tile.Text:
			l.read(string(p))
			l.literal(string(p))
			l.shape = append(l.shape, p)
		case *tile.Hole:
			l.hole(p)
		case *tile.Branch:
			l.branch(p)
		case *tile.Projection:
			l.projection(p)
		case tile.Members:
			l.members(p)
		}
	}
}

func (l *tileBuilder) literal(text string) {
	if text != "" {
		l.plan = append(l.plan, textplan.Piece{Literal: text})
	}
}

// write adds a value to the plan. A constant is rendered now.
func (l *tileBuilder) write(ref graph.Ref, piece textplan.Piece) {
	if !ref.OK() {
		l.failed = true
		return
	}
	if _, known := ref.Literal(); known {
		if ref = l.c.text(tile.Render([]textplan.Piece{piece}), l.tile.Pos, ref); !ref.OK() {
			l.failed = true
			return
		}
		if text, known := ref.Literal(); known {
			l.literal(text.Span)
			return
		}
		piece = textplan.Piece{Form: textplan.Display}
	}
	piece.Arg = len(l.args)
	l.plan, l.args = append(l.plan, piece), append(l.args, ref)
}

// insert adds the finished text of a directive.
func (l *tileBuilder) insert(text graph.Ref, shape tile.Piece, parts ...*tileBuilder) {
	l.write(text, textplan.Piece{Form: textplan.Display})
	l.shape, l.raw = append(l.shape, shape), l.raw || slices.ContainsFunc(parts, func(part *tileBuilder) bool { return part.raw })
}

func (l *tileBuilder) finish() graph.Ref {
	switch {
	case l.failed:
		return graph.Ref{}
	case len(l.plan) == 1 && l.plan[0].Form == textplan.Display:
		return l.args[0]
	default:
		return l.c.text(tile.Render(l.plan), l.tile.Pos, l.args...)
	}
}

// text adds a node that takes its arguments as they are and gives a str.
func (c *checker) text(decl *fn.Decl, at diag.Pos, args ...graph.Ref) graph.Ref {
	if slices.ContainsFunc(args, func(a graph.Ref) bool { return !a.OK() }) {
		return graph.Ref{}
	}
	return c.node(decl, at, args, nil, []value.Type{value.Str})
}

func (l *tileBuilder) hole(h *tile.Hole) {
	form := textplan.HoleValue
	switch {
	case h.Raw || l.tile.Encoding == "text":
		form = textplan.HoleText
	case l.tile.Encoding == "csv":
		form = textplan.HoleCSV
	case l.inString:
		form = textplan.HoleString
	}
	l.write(l.declared(h, l.c.expr(l.e, h.Expr).ref), textplan.Piece{Form: form, Format: h.Format})
	l.shape, l.raw, l.escaped = append(l.shape, &tile.Hole{InString: l.inString}), l.raw || h.Raw, false
}

// declared brings a hole's value to the type that it declares.
func (l *tileBuilder) declared(h *tile.Hole, ref graph.Ref) graph.Ref {
	if ref = l.c.numberFor(ref, h.Type); !ref.OK() || h.Type == value.None || h.Type == ref.Type() {
		return ref
	}
	const hint = "convert it in the expression, with 'as' or a function"
	switch at, from := h.Expr.Position(), ref.Type(); {
	case from == value.Dyn:
	case !adapt.InGraph(from, h.Type):
		return l.c.fail(at.Errorf("%w: no conversion from %s to the declared type %s", value.ErrTypeMismatch, from, h.Type).WithHint(hint))
	case l.tile.Strict || l.c.Strict:
		return l.c.fail(at.Errorf("strict mode: implicit conversion from %s to the declared type %s", from, h.Type).WithHint(hint))
	}
	return l.c.coerce(ref, h.Type, h.Expr.Position())
}

func (l *tileBuilder) branch(b *tile.Branch) {
	condition := l.c.asNumber(l.c.condition(l.e, b.Condition).ref)
	if !condition.OK() {
		l.failed = true
		return
	}
	arm := func(pieces []tile.Piece, guard bool) *tileBuilder {
		arm := l.fork()
		arm.conditions, arm.guards = append(slices.Clip(l.conditions), condition), append(slices.Clip(l.guards), guard)
		arm.add(pieces)
		return arm
	}
	if v, known := condition.Literal(); known {
		taken, other := b.Then, b.Else
		if !tile.Holds(v) {
			taken, other = other, taken
		}
		l.failed = arm(other, !tile.Holds(v)).failed || l.failed // It is still checked.
		l.add(taken)
		return
	}
	then, otherwise := arm(b.Then, true), arm(b.Else, false)
	l.quotes = then.quotes
	text := l.c.text(tile.Choose(), b.Condition.Position(), condition, then.finish(), otherwise.finish())
	l.insert(text, &tile.Branch{Then: then.shape, Else: otherwise.shape}, then, otherwise)
}

func (l *tileBuilder) members(pieces tile.Members) {
	before, shape := len(l.plan), l.shape
	l.shape = nil
	l.add(pieces)
	shape = append(shape, tile.Members(l.shape))
	l.shape = shape
	if len(l.plan) == before {
		return
	}
	if last := &l.plan[len(l.plan)-1]; last.Form == textplan.Literal {
		last.Literal = strings.TrimSuffix(last.Literal, ",")
		return
	}
	inner := l.fork()
	for _, piece := range l.plan[before:] {
		if piece.Form != textplan.Literal {
			inner.args, piece.Arg = append(inner.args, l.args[piece.Arg]), len(inner.args)
		}
		inner.plan = append(inner.plan, piece)
	}
	l.plan, l.args = l.plan[:before], l.args[:len(l.args)-len(inner.args)]
	l.write(l.c.text(tile.DropComma(), l.tile.Pos, inner.finish()), textplan.Piece{Form: textplan.Display})
}
