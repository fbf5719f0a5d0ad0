package tile

import (
	"context"
	"fmt"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/comprehension"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// maxTuples is the limit on the tuples of one rendering of a projection.
const maxTuples = 1 << 22

// Repeat is a projection that is rendered tuple by tuple. The arguments of its node are the guards, the plan's Reads,
// and then the parameters of the body that are no elements.
type Repeat struct {
	// Guards say how the conditions of the branches around it must turn out. In an arm not taken it does no work.
	Guards    []bool
	Plan      *comprehension.Plan
	Separator string
	Body      *lambda.Func
	// Elements has, for each parameter of the body, its index in a tuple, or -1.
	Elements []int

	renderers sync.Pool
}

type renderer struct {
	caller      *lambda.Caller
	reads, args []value.Value
	search      search
}

// Decl declares the node.
func (p *Repeat) Decl() *fn.Decl {
	traits := fn.SeesNone | p.Plan.Traits | p.Body.Traits&fn.Impure
	return declare("tile_for", "(wires: any...) -> str", traits, fn.General(p.row))
}

func (p *Repeat) row(r *fn.Row) error {
	for i, want := range p.Guards {
		if Holds(r.Arg(i)) != want {
			return r.SetSpan(0, r.Buffer(0))
		}
	}
	w, ok := p.renderers.Get().(*renderer)
	if !ok {
		w = &renderer{caller: p.Body.NewCaller(), reads: make([]value.Value, len(p.Plan.Reads)), args: make([]value.Value, len(p.Elements))}
	}
	defer p.renderers.Put(w)
	next := len(p.Guards)
	for i := range w.reads {
		w.reads[i], next = r.Arg(next), next+1
	}
	for i, element := range p.Elements {
		if element < 0 {
			w.args[i], next = r.Arg(next), next+1
		}
	}
	w.search = search{context.Background(), maxSearch}
	text, err := p.render(&w.search, r.Buffer(0), w)
	if err != nil {
		return err
	}
	return r.SetSpan(0, text)
}

func (p *Repeat) render(ctx context.Context, dst []byte, w *renderer) ([]byte, error) {
	tuples, err := p.Plan.Open(ctx, w.reads)
	if err != nil {
		return nil, err
	}
	separator := ""
	for range maxTuples + 1 {
		tuple, err := tuples.Next(ctx)
		if tuple == nil || err != nil {
			return dst, err
		}
		for i, element := range p.Elements {
			if element >= 0 {
				w.args[i] = tuple[element]
			}
		}
		text, err := w.caller.Call(w.args)
		if err != nil {
			return nil, err
		}
		if len(dst)+len(separator)+len(text.Span) > value.MaxSize {
			return nil, value.ErrTooLarge
		}
		dst, separator = append(append(dst, separator...), text.Span...), p.Separator
	}
	return nil, fmt.Errorf("the projection passes the limit of %d tuples", maxTuples)
}
