package compare

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func choices() []fn.Decl {
	const doc = "Gives b if cond is 0 and a otherwise, as 'if' does."
	// A float is chosen as its bits, so one body serves both types.
	word := fn.Map3(simd.SelectWord).Tuned(func(out *value.Column, in []*value.Column) error {
		simd.Select(out.Words, in[0].Words, in[1].Words, in[2].Words)
		return nil
	})
	return []fn.Decl{
		{Name: "select", Sig: "(cond: u64, if_true: u64, if_false: u64) -> u64", Choice: fn.IfElse(), Body: word, Doc: "Another name for select_u64."},
		{Name: "select_u64", Sig: "(cond: u64, a: u64, b: u64) -> u64", Choice: fn.IfElse(), Body: word, Doc: doc},
		{Name: "select_f64", Sig: "(cond: u64, a: f64, b: f64) -> f64", Choice: fn.IfElse(), Body: word, Doc: doc},
		{
			Name: "select_str", Sig: "(cond: u64, a: str, b: str) -> str", Choice: fn.IfElse(),
			Body: fn.General(selectText).Tuned(selectTexts), Doc: doc,
		},
		{
			Name: "pick", Sig: "(selectors: bool..., values: any...) -> any", Shape: pickShape, Body: fn.General(pick),
			Choice: &fn.Choice{Selectors: func(args int) int { return args / 2 }, Choose: picked},
			Doc:    "Takes some selectors, then as many values, and gives the value whose selector alone is true.",
		},
		{
			Name: "default_or", Sig: "(value: any, fallback: any) -> any", Traits: fn.SeesNone, Choice: fn.OrElse(),
			Doc: "Gives value, or in place of None the fallback, converted to the type of value.",
			Shape: func(args []value.Type, _ int) (wires, results []value.Type, err error) {
				return []value.Type{args[0], args[0]}, []value.Type{args[0]}, nil
			},
			Body: fn.General(func(r *fn.Row) error { return r.Set(0, r.Arg(int(value.Bit(r.Arg(0).IsNone())))) }),
		},
	}
}

func selectText(r *fn.Row) error { return r.Set(0, r.Arg(int(simd.SelectWord(r.Word(0), 1, 2)))) }

func selectTexts(out *value.Column, in []*value.Column) error {
	cond, a, b := in[0], in[1], in[2]
	arena := out.Arena()
	if a.Uniform && b.Uniform && len(out.Words) > 0 {
		x, y := a.Span(0), b.Span(0)
		out.SetArena(append(append(arena, x...), y...))
		for i, c := range cond.Words {
			out.Words[i] = simd.SelectWord(c, value.SpanAt(0, len(x)), value.SpanAt(len(x), len(y)))
		}
		return nil
	}
	for i, c := range cond.Words {
		at := len(arena)
		if arena = append(arena, in[simd.SelectWord(c, 1, 2)].Span(i)...); len(arena) > value.MaxArena {
			return value.ErrArenaFull
		}
		out.Words[i] = value.SpanAt(at, len(arena)-at)
	}
	out.SetArena(arena)
	return nil
}

func pickShape(args []value.Type, _ int) (wires, results []value.Type, err error) {
	n := len(args) / 2
	if n == 0 || len(args)%2 != 0 {
		return nil, nil, fmt.Errorf("there must be one or more selectors and as many values, not %d arguments", len(args))
	}
	for _, t := range args[n:] {
		if t != args[n] {
			return nil, nil, fmt.Errorf("%w: the values must have one type, not %s and %s", value.ErrTypeMismatch, args[n], t)
		}
	}
	return append(slices.Repeat([]value.Type{value.Bool}, n), args[n:]...), []value.Type{args[n]}, nil
}

func pick(r *fn.Row) error {
	selectors := make([]value.Value, 0, 8)
	for i := range r.Len() / 2 {
		selectors = append(selectors, r.Arg(i))
	}
	i, err := picked(selectors)
	if err != nil {
		return err
	}
	return r.Set(0, r.Arg(i))
}

// picked gives the index of the value whose selector alone is true.
func picked(selectors []value.Value) (int, error) {
	if slices.ContainsFunc(selectors, value.Value.IsNone) {
		return fn.NoArm, nil
	}
	chosen := -1
	for i, selector := range selectors {
		if selector.Word == 0 {
			continue
		}
		if chosen >= 0 {
			return 0, fmt.Errorf("selectors %d and %d are both true, but just one may be", chosen+1, i+1)
		}
		chosen = i
	}
	if chosen < 0 {
		return 0, errors.New("no selector is true")
	}
	return len(selectors) + chosen, nil
}
