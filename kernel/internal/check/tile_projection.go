package check

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/tile"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxUnrolled is the number of pieces up to which a projection, with those nested in it, becomes part of the flat plan.
const maxUnrolled = 256

// maxUnrollSteps is how long the compiler searches for the tuples of a projection to unroll.
const maxUnrollSteps = 1 << 20

// space is a projection's comprehension, with the wires that it reads.
type space struct {
	plan  *comprehension.Plan
	reads []graph.Ref
}

func (l *tileBuilder) projection(p *tile.Projection) {
	s := &space{}
	if s.plan, s.reads = l.c.comprehension(l.e, p.Space); s.plan == nil {
		l.failed = true
		return
	}
	// A separator that JSON has no place for is written as asked, like a raw hole.
	l.raw = l.raw || !l.inString && strings.Trim(p.Separator, ", \t\r\n") != ""
	tuples, known := s.few(l.budget / weight(p.Body))
	switch {
	case !known:
		l.repeat(p, s)
	case len(tuples) == 0: // The body is still checked.
		unused := l.fork()
		unused.repeat(p, s)
		l.failed = l.failed || unused.failed
	default:
		l.unroll(p, s.plan.Elements, tuples)
	}
}

// weight is the number of steps that one repetition adds to a plan, at least.
func weight(body []tile.Piece) int {
	n := 0
	for _, p := range body {
		if _, isText := p.(tile.Text); !isText {
			n++
		}
	}
	return max(n, 1)
}

// few lists a space that is known at compile time and has at most limit tuples. A fault is left for the rendering to report.
func (s *space) few(limit int) (list [][]value.Value, known bool) {
	if s.plan.Traits != 0 {
		return nil, false
	}
	values := make([]value.Value, len(s.reads))
	for i, ref := range s.reads {
		if values[i], known = ref.Literal(); !known {
			return nil, false
		}
	}
	ctx := tile.Search(maxUnrollSteps)
	tuples, err := s.plan.Open(ctx, values)
	for err == nil && len(list) <= limit {
		var tuple []value.Value
		if tuple, err = tuples.Next(ctx); tuple == nil {
			return list, err == nil
		}
		list = append(list, slices.Clone(tuple))
	}
	return nil, false
}

func (l *tileBuilder) unroll(p *tile.Projection, elements []lambda.Param, tuples [][]value.Value) {
	around, budget := l.e, l.budget
	l.budget /= len(tuples)
	for i, tuple := range tuples {
		if i > 0 {
			l.c.weigh(p.Space.Pos, []tile.Piece{p})
			l.add([]tile.Piece{tile.Text(p.Separator)})
		}
		l.e = newEnv(around.unit)
		l.e.lexical, l.e.pragmas, l.e.module, l.e.caller = around, around.pragmas, around.module, around.caller
		for j, element := range elements {
			l.c.define(l.e, syntax.Name{Pos: p.Space.Pos, Text: element.Name}, graph.ConstWire, l.c.literal(tuple[j]))
		}
		l.add(p.Body)
	}
	l.e, l.budget = around, budget
}

func (l *tileBuilder) repeat(p *tile.Projection, s *space) {
	body := &tileBuilder{tile: l.tile, budget: l.budget, quotes: l.quotes}
	f := l.c.lambda(l.e, s.plan.Elements, p.Space.Pos, func(inner *checker) graph.Ref {
		body.c, body.e = inner, inner.top
		body.add(p.Body)
		return body.finish()
	})
	if f == nil {
		l.failed = true
		return
	}
	r := &tile.Repeat{Guards: l.guards, Plan: s.plan, Separator: p.Separator, Body: f}
	args := slices.Concat(l.conditions, s.reads)
	for _, param := range f.Params {
		i := slices.IndexFunc(s.plan.Elements, func(element lambda.Param) bool { return element.Name == param.Name })
		if r.Elements = append(r.Elements, i); i < 0 {
			args = append(args, l.c.name(l.e, &syntax.Name{Pos: p.Space.Pos, Text: param.Name}).ref)
		}
	}
	l.quotes = body.quotes
	l.insert(l.c.text(r.Decl(), p.Space.Pos, args...), &tile.Projection{Separator: p.Separator, Body: body.shape}, body)
}
