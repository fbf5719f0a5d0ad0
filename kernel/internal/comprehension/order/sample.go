package order

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
)

// sampled begins halton, sobol, lhs or shuffle over discrete axes.
func (o Order) sampled(ctx context.Context, s *space) (step, error) {
	n := min(o.limit(), s.total)
	switch {
	case n > MaxListed:
		return nil, o.tooMany()
	case o.Strategy == shuffle && s.huge:
		return nil, fmt.Errorf("order %s needs a space of fewer than 2^64 tuples; use halton, sobol or lhs", o)
	case o.Strategy == halton || o.Strategy == sobol:
		return o.spread(s, n), nil
	case s.keep == nil:
		return o.draw(ctx, s, n)
	}
	list, err := o.survivors(ctx, s, n, n)
	if err == nil && list.count < n && list.count > 0 && n < s.total {
		// There are fewer survivors than were asked for, so the first draw that has them all decides.
		list, err = o.survivors(ctx, s, n, list.count)
	}
	return list.replay(), err
}

func (o Order) tooMany() error {
	return fmt.Errorf("order %s would have to list more than %d tuples; give it a smaller count, or use lex", o, MaxListed)
}

func (o Order) tooRare() error {
	return fmt.Errorf("order %s would have to draw more than %d tuples to find enough that pass the where", o, MaxListed)
}

// spread follows a low-discrepancy sequence, skipping repeats.
func (o Order) spread(s *space, n uint64) step {
	at, i := o.sequence(), uint64(0)
	next := func(context.Context) (bool, error) {
		i++
		for k, a := range s.axes {
			s.Index[k] = unitIndex(at(i, k), a.Size)
		}
		return true, nil
	}
	if s.keep == nil {
		return take(n, s.only(take(max(8*n, 256), next), s.unseen()))
	}
	rest := s.lex(false)
	if s.total > MaxListed {
		rest = func(context.Context) (bool, error) { return false, o.tooRare() }
	}
	return take(n, s.only(s.kept(chain(take(max(8*min(s.total, MaxListed), 256), next), rest)), s.unseen()))
}

// unseen gives a test that passes each position once.
func (s *space) unseen() func(Point) (bool, error) {
	if !s.huge {
		return once(s.rank)
	}
	return once(func() string {
		var key []byte
		for _, i := range s.Index {
			key = binary.AppendUvarint(key, i)
		}
		return string(key)
	})
}

func once[K comparable](key func() K) func(Point) (bool, error) {
	seen := map[K]struct{}{}
	return func(Point) (bool, error) {
		before := len(seen)
		seen[key()] = struct{}{}
		return len(seen) > before, nil
	}
}

// draw gives n positions by lhs or shuffle, with no regard to the `where`.
func (o Order) draw(ctx context.Context, s *space, n uint64) (step, error) {
	if o.Strategy == lhs {
		strata, err := o.random(n).permutations(ctx, len(s.axes), n)
		return each(n, func(i uint64) {
			for k, a := range s.axes {
				s.Index[k] = stratumIndex(uint64(strata[k][i]), n, a.Size)
			}
		}), err
	}
	r := o.random(s.total)
	if n == s.total {
		ranks, err := r.permutations(ctx, 1, n)
		return each(n, func(i uint64) { s.moveTo(uint64(ranks[0][i])) }), err
	}
	moved := map[uint64]uint64{} // the pool's entries that differ from their place
	entry := func(j uint64) uint64 {
		if rank, ok := moved[j]; ok {
			return rank
		}
		return j
	}
	return each(n, func(i uint64) {
		j, last := r.below(s.total-i), s.total-i-1
		s.moveTo(entry(j))
		moved[j] = entry(last)
		delete(moved, last)
	}), nil
}

// each calls move for 0..n.
func each(n uint64, move func(i uint64)) step {
	var i uint64
	return take(n, func(context.Context) (bool, error) {
		move(i)
		i++
		return true, nil
	})
}

// survivors draws afresh, twice as many each time, until a draw has n distinct survivors. Those that a draw of the
// whole space misses follow it in lex order.
func (o Order) survivors(ctx context.Context, s *space, first, n uint64) (*listing, error) {
	list := &listing{space: s}
	for size := first; size <= MaxListed; size = min(2*size, s.total) {
		next, err := o.draw(ctx, s, size)
		if err != nil {
			return list, err
		}
		if size == s.total && o.Strategy == lhs {
			next = chain(next, s.lex(false))
		}
		err = list.fill(ctx, take(n, s.only(s.kept(next), s.unseen())))
		if err != nil || list.count == n || size == s.total {
			return list, err
		}
	}
	return list, o.tooRare()
}

// listing holds positions, end to end.
type listing struct {
	space *space
	count uint64
	index []uint64
	real  []float64
}

// fill replaces the positions with those of next.
func (l *listing) fill(ctx context.Context, next step) error {
	l.count, l.index, l.real = 0, l.index[:0], l.real[:0]
	continuous := slices.ContainsFunc(l.space.axes, func(a Axis) bool { return a.Measure != nil })
	for ; ; l.count++ {
		if ok, err := next(ctx); !ok {
			return err
		}
		if l.index = append(l.index, l.space.Index...); continuous {
			l.real = append(l.real, l.space.Real...)
		}
	}
}

func (l *listing) replay() step {
	return each(l.count, func(uint64) {
		l.index = l.index[copy(l.space.Index, l.index):]
		l.real = l.real[copy(l.space.Real, l.real):]
	})
}
