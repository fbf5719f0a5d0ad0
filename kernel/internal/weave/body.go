package weave

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Body makes a function body that gives the plan's text as one span. It fails with value.ErrTooLarge past
// value.MaxSize, and its column form with value.ErrArenaFull past value.MaxArena.
func (p *Plan) Body() fn.Body {
	return fn.General(func(r *fn.Row) error {
		size := p.literals
		for i := range p.steps {
			s := &p.steps[i]
			size += s.leastSize(r.Arg(s.arg))
		}
		if size > value.MaxSize {
			return value.ErrTooLarge
		}
		dst := r.Buffer(0)
		for i := range p.steps {
			s := &p.steps[i]
			if dst = s.encode(append(dst, s.before...), r.Arg(s.arg)); len(dst) > value.MaxSize {
				return value.ErrTooLarge
			}
		}
		return r.SetSpan(0, append(dst, p.tail...))
	})
}
