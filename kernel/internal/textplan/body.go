package textplan

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Body makes a function body that gives the plan's text as one span. It fails with value.ErrTooLarge past
// value.MaxSize, and its column form with value.ErrArenaFull past value.MaxArena.
func (p *Plan) Body() fn.Body {
	if slices.ContainsFunc(p.steps, func(s step) bool { return s.converts }) {
		return fn.General(p.checkedRow)
	}
	body := fn.General(p.row)
	body.NewColumns = func() fn.Columns { return p.NewWriter().fill }
	body.ReadsMasks = true
	return body
}

// checkedRow is row for a plan with a format that may not suit its argument.
func (p *Plan) checkedRow(r *fn.Row) error {
	for i := range p.steps {
		if s := &p.steps[i]; s.converts {
			if _, err := s.format.number(r.Arg(s.arg)); err != nil {
				return err
			}
		}
	}
	return p.row(r)
}

func (p *Plan) row(r *fn.Row) error {
	dst, ok := p.appendWithin(r.Buffer(0), r.Arg, value.MaxSize)
	if !ok {
		return value.ErrTooLarge
	}
	return r.SetSpan(0, dst)
}

// appendWithin appends one row, unless dst would pass limit.
func (p *Plan) appendWithin(dst []byte, arg func(int) value.Value, limit int) (_ []byte, ok bool) {
	size := len(dst) + p.literals
	for i := range p.steps {
		s := &p.steps[i]
		if s.mayBeLarge {
			size += s.leastSize(arg(s.arg))
		}
	}
	if size > limit {
		return nil, false
	}
	for i := range p.steps {
		s := &p.steps[i]
		if dst = s.encode(appendLiteral(dst, s.before), arg(s.arg)); len(dst) > limit {
			return nil, false
		}
	}
	dst = appendLiteral(dst, p.tail)
	return dst, len(dst) <= limit
}

// fill is the column form.
func (w *Writer) fill(results, in []*value.Column) error {
	out := results[0]
	rows, arena := len(out.Words), out.Arena()
	if rows >= batchRows {
		if !w.prepare(in, rows, value.MaxArena) {
			return value.ErrArenaFull
		}
		out.SetArena(w.batch.appendRows(arena, out.Words, true))
		return nil
	}
	limit, refusal := value.MaxArena, value.ErrArenaFull
	if rows == 1 { // There is no smaller batch to ask for.
		limit, refusal = value.MaxSize, value.ErrTooLarge
	}
	for row := range rows {
		b, ok := w.plan.appendWithin(arena, func(i int) value.Value { return in[i].Value(row) }, limit)
		if !ok {
			return refusal
		}
		out.Words[row], arena = value.SpanAt(len(arena), len(b)-len(arena)), b
	}
	out.SetArena(arena)
	return nil
}
