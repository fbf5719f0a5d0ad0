package order

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// A step moves the space's point to the next position, or says that there is none.
type step func(ctx context.Context) (bool, error)

func none(context.Context) (bool, error) { return false, nil }

// space is the axes, the filter and the point that steps move.
type space struct {
	Point
	axes  []Axis
	keep  func(Point) (bool, error)
	total uint64 // of discrete positions; the largest uint64 if huge
	huge  bool
	ticks uint
}

// Points is a sequence of positions.
type Points struct {
	space *space
	step  step
}

// Next gives the next position, in a Point that it reuses, or says that there is none.
func (p *Points) Next(ctx context.Context) (Point, bool, error) {
	ok, err := p.step(ctx)
	if !ok && (err == nil || !errors.Is(err, ctx.Err())) { // A search that the context stops can go on.
		p.step = none
	}
	return p.space.Point, ok, err
}

// Start begins the order over the axes. keep is the `where`, or nil; it may be asked about a position more than once.
func (o Order) Start(ctx context.Context, axes []Axis, keep func(Point) (bool, error)) (*Points, error) {
	s := &space{Point: Point{make([]uint64, len(axes)), make([]float64, len(axes))}, axes: axes, keep: keep, total: 1}
	next, err := o.begin(ctx, s)
	if err != nil {
		return nil, err
	}
	return &Points{s, next}, nil
}

func (o Order) begin(ctx context.Context, s *space) (step, error) {
	continuous := slices.ContainsFunc(s.axes, func(a Axis) bool { return a.Measure != nil })
	switch {
	case continuous && !o.Samples():
		return nil, fmt.Errorf("a continuous source needs order halton, sobol, lhs, shuffle or extrema with a count, not '%s'", o)
	case o.Strategy == sobol && len(s.axes) > sobolAxes:
		return nil, fmt.Errorf("order sobol takes at most %d axes, not %d", sobolAxes, len(s.axes))
	case o.limit() == 0 || slices.ContainsFunc(s.axes, func(a Axis) bool { return a.Measure == nil && a.Size == 0 }):
		return none, nil
	case continuous:
		return o.continuous(ctx, s)
	}
	for _, a := range s.axes {
		over, product := bits.Mul64(s.total, a.Size)
		if s.total, s.huge = product, s.huge || over != 0; s.huge {
			s.total = math.MaxUint64
		}
	}
	next, err := o.discrete(ctx, s)
	if err != nil || !o.Counted || o.Strategy == extrema {
		return next, err
	}
	return take(o.Count, next), nil
}

func (o Order) discrete(ctx context.Context, s *space) (step, error) {
	switch o.Strategy {
	case "", lex:
		return s.kept(s.lex(false)), nil
	case reverseLex:
		return s.kept(s.lex(true)), nil
	case diagonal, antidiagonal:
		return s.diagonals(o.Strategy == antidiagonal)
	case extrema:
		return s.extrema(o.limit()), nil
	case shells:
		return s.kept(s.shells()), nil
	case halton, sobol, lhs, shuffle:
		return o.sampled(ctx, s)
	}
	return nil, fmt.Errorf("unknown order '%s'", o.Strategy)
}

func (o Order) limit() uint64 {
	if o.Counted {
		return o.Count
	}
	return math.MaxUint64
}

func take(n uint64, next step) step {
	return func(ctx context.Context) (bool, error) {
		if n == 0 {
			return false, nil
		}
		ok, err := next(ctx)
		if ok {
			n--
		}
		return ok, err
	}
}

// chain runs first to its end, then second.
func chain(first, second step) step {
	return func(ctx context.Context) (bool, error) {
		if ok, err := first(ctx); ok || err != nil {
			return ok, err
		}
		first = none
		return second(ctx)
	}
}

// tick checks the context now and then.
func (s *space) tick(ctx context.Context) error {
	if s.ticks++; s.ticks%StepsPerPoll == 1 {
		return ctx.Err()
	}
	return nil
}

// kept skips the positions that the `where` drops.
func (s *space) kept(next step) step {
	if s.keep == nil {
		return next
	}
	return s.only(next, s.keep)
}

func (s *space) only(next step, test func(Point) (bool, error)) step {
	return func(ctx context.Context) (bool, error) {
		for {
			if err := s.tick(ctx); err != nil {
				return false, err
			}
			if ok, err := next(ctx); !ok {
				return false, err
			}
			if ok, err := test(s.Point); ok || err != nil {
				return err == nil, err
			}
		}
	}
}

// rank is the point's number in lex order, in a space that is not huge.
func (s *space) rank() (n uint64) {
	for k, a := range s.axes {
		n = n*a.Size + s.Index[k]
	}
	return n
}

func (s *space) moveTo(rank uint64) {
	for k, a := range slices.Backward(s.axes) {
		s.Index[k], rank = rank%a.Size, rank/a.Size
	}
}
