package order

import (
	"context"
	"math"
)

// redraws is how often a draw over continuous axes is doubled to find survivors.
const redraws = 6

// continuous begins an order over axes of which some are continuous.
func (o Order) continuous(ctx context.Context, s *space) (step, error) {
	var axes []int // a draw gives the discrete axes their coordinates first
	for _, discrete := range []bool{true, false} {
		for k, a := range s.axes {
			if (a.Measure == nil) == discrete {
				axes = append(axes, k)
			}
		}
	}
	switch {
	case o.Strategy == extrema:
		return s.kept(s.ends(o.Count)), nil
	case s.keep == nil:
		return o.scatter(ctx, s, axes, o.Count)
	case o.Count > MaxListed:
		return nil, o.tooMany()
	}
	list := &listing{space: s}
	for round := 0; round <= redraws && list.count < o.Count; round++ {
		next, err := o.scatter(ctx, s, axes, o.Count<<round)
		if err != nil {
			return nil, err
		}
		if err := list.fill(ctx, take(o.Count, s.kept(next))); err != nil {
			return nil, err
		}
	}
	return list.replay(), nil
}

// ends is extrema, with the two ends standing for each continuous axis.
func (s *space) ends(strata uint64) step {
	grid := &space{Point: Point{Index: make([]uint64, len(s.axes))}}
	for _, a := range s.axes {
		if a.Measure != nil {
			a.Size = 2
		}
		grid.axes = append(grid.axes, a)
	}
	next := grid.extrema(strata)
	return func(ctx context.Context) (bool, error) {
		ok, err := next(ctx)
		for k, a := range s.axes {
			if a.Measure != nil {
				s.Real[k] = a.Measure.end(grid.Index[k] == 1)
			} else {
				s.Index[k] = grid.Index[k]
			}
		}
		return ok, err
	}
}

// scatter gives n points, with no regard to the `where`.
func (o Order) scatter(ctx context.Context, s *space, axes []int, n uint64) (step, error) {
	r := o.random(n)
	unit := func(uint64, int) float64 { return r.unit() }
	index := func(_ uint64, _ int, size uint64) uint64 { return r.below(size) }
	switch o.Strategy {
	case halton, sobol:
		at := o.sequence()
		unit = func(i uint64, d int) float64 { return at(i+1, d) }
		index = func(i uint64, d int, size uint64) uint64 { return unitIndex(at(i+1, d), size) }
	case lhs:
		if n > MaxListed {
			return nil, o.tooMany()
		}
		strata, err := r.permutations(ctx, len(axes), n)
		if err != nil {
			return nil, err
		}
		unit = func(i uint64, d int) float64 { return (float64(strata[d][i]) + r.unit()) / float64(n) }
		index = func(i uint64, d int, size uint64) uint64 { return stratumIndex(uint64(strata[d][i]), n, size) }
	}
	return each(n, func(i uint64) {
		for d, k := range axes {
			if a := s.axes[k]; a.Measure != nil {
				s.Real[k] = a.Measure.at(math.Floor(unit(i, d)*(1<<53)) / (1 << 53))
			} else {
				s.Index[k] = index(i, d, a.Size)
			}
		}
	}), nil
}
