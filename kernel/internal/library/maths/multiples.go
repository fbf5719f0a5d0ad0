package maths

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// gridRounding moves x to one of the grid's multiples.
type gridRounding func(g floats.Grid, x float64) float64

func multiples() []fn.Decl {
	declare := func(name string, round gridRounding, doc string) fn.Decl {
		return fn.Decl{
			Name: name, Sig: "(x: f64, interval: f64) -> f64", Body: fn.Try2(round.one).Tuned(round.all),
			Doc: doc + "; an interval of 0 changes nothing.",
		}
	}
	return []fn.Decl{
		declare("round_floor", floats.Grid.Floor, "Rounds down to a multiple of interval"),
		declare("round_ceiling", floats.Grid.Ceiling, "Rounds up to a multiple of interval"),
		declare("round_nearest", floats.Grid.Nearest, "Rounds to the nearest multiple of interval, halves away from zero"),
	}
}

func (round gridRounding) one(x, interval float64) (float64, error) {
	switch {
	case positive(interval):
		return round(floats.NewGrid(interval), x), nil
	case interval == 0:
		return x, nil
	default:
		return 0, fmt.Errorf("the interval must be a finite number of 0 or more, not %v", interval)
	}
}

// all makes the grid once if the rows share an interval.
func (round gridRounding) all(out *value.Column, in []*value.Column) error {
	xs, intervals := in[0].Words[:len(out.Words)], in[1].Words
	if in[1].Uniform && len(xs) > 0 && positive(math.Float64frombits(intervals[0])) {
		grid := floats.NewGrid(math.Float64frombits(intervals[0]))
		for i, w := range xs {
			out.Words[i] = math.Float64bits(round(grid, math.Float64frombits(w)))
		}
		return nil
	}
	for i, w := range xs {
		x, err := round.one(math.Float64frombits(w), math.Float64frombits(intervals[i]))
		if err != nil {
			return err
		}
		out.Words[i] = math.Float64bits(x)
	}
	return nil
}
