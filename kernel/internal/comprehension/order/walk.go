package order

import (
	"context"
	"errors"
	"math/bits"
	"slices"
)

// lex counts through the space like an odometer.
func (s *space) lex(reverse bool) step {
	started := false
	return func(context.Context) (bool, error) {
		for k, a := range slices.Backward(s.axes) {
			first, last, by := uint64(0), a.Size-1, uint64(1)
			if reverse {
				first, last, by = last, first, -by
			}
			if started && s.Index[k] != last {
				s.Index[k] += by
				return true, nil
			}
			s.Index[k] = first
		}
		ok := !started
		started = true
		return ok, nil
	}
}

// least gives the smallest index on axis k, at or after from, with which the point's earlier indices can be completed
// to a position of the level.
type least func(level uint64, k int, from uint64) (uint64, bool)

// levels walks the levels from first to last, each in lex order. Nothing is listed or sorted.
func (s *space) levels(first, last uint64, find least) step {
	level, started := first, false
	return func(context.Context) (bool, error) {
		if len(s.axes) == 0 {
			started = !started
			return started, nil
		}
		k, from := 0, uint64(0)
		if started {
			k = len(s.axes) - 1
			from = s.Index[k] + 1
		}
		started = true
		for k < len(s.axes) {
			switch i, ok := find(level, k, from); {
			case ok:
				s.Index[k] = i
				k, from = k+1, 0
			case k > 0:
				k--
				from = s.Index[k] + 1
			case level == last:
				return false, nil
			case level < last:
				level, from = level+1, 0
			default:
				level, from = level-1, 0
			}
		}
		return true, nil
	}
}

// diagonals has a level for each sum of the indices.
func (s *space) diagonals(falling bool) (step, error) {
	room := make([]uint64, len(s.axes)+1) // the largest sum from each axis on
	for k, a := range slices.Backward(s.axes) {
		var carry uint64
		if room[k], carry = bits.Add64(room[k+1], a.Size-1, 0); carry != 0 {
			return nil, errors.New("a diagonal order needs axes whose sizes add up to less than 2^64")
		}
	}
	first, last := uint64(0), room[0]
	if falling {
		first, last = last, first
	}
	return s.kept(s.levels(first, last, func(sum uint64, k int, from uint64) (uint64, bool) {
		for _, i := range s.Index[:k] {
			sum -= i
		}
		from = max(from, sum-min(sum, room[k+1]))
		return from, from <= sum && from < s.axes[k].Size
	})), nil
}

// extrema gives the first strata that have a survivor. A stratum is the positions with so many inner indices.
func (s *space) extrema(strata uint64) step {
	room := make([]uint64, len(s.axes)+1) // how many axes have inner indices, from each axis on
	for k, a := range slices.Backward(s.axes) {
		if room[k] = room[k+1]; a.Size > 2 {
			room[k]++
		}
	}
	find := func(inner uint64, k int, from uint64) (uint64, bool) {
		for j, i := range s.Index[:k] {
			if i != 0 && i != s.axes[j].Size-1 {
				inner--
			}
		}
		last, mayEnd := s.axes[k].Size-1, inner <= room[k+1]
		if from == 0 && mayEnd {
			return 0, true
		}
		if i := max(from, 1); i < last && inner > 0 {
			return i, true
		}
		return last, from <= last && mayEnd
	}
	level, found := uint64(0), false
	next := s.kept(s.levels(0, 0, find))
	return func(ctx context.Context) (bool, error) {
		for {
			if ok, err := next(ctx); ok || err != nil {
				found = found || ok
				return ok, err
			}
			if found {
				strata--
			}
			if strata == 0 || level == room[0] {
				return false, nil
			}
			level, found = level+1, false
			next = s.kept(s.levels(level, level, find))
		}
	}
}

// shells has a level for each distance from the centre, doubled to make it whole.
func (s *space) shells() step {
	var widest uint64
	for _, a := range s.axes {
		widest = max(widest, a.Size-1)
	}
	return s.levels(widest, 0, func(width uint64, k int, from uint64) (uint64, bool) {
		var lo, hi uint64
		var here, elsewhere bool // where the position can touch the shell
		for j, a := range s.axes {
			spare := a.Size - 1 - min(a.Size-1, width)
			low := spare - spare/2
			high, touches := a.Size-1-low, a.Size > width && spare%2 == 0
			if j == k {
				lo, hi, here = low, high, touches
			} else if touches && (j > k || s.Index[j] == low || s.Index[j] == high) {
				elsewhere = true
			}
		}
		if from = max(from, lo); elsewhere || from == lo && here {
			return from, from <= hi
		}
		return hi, here && from <= hi
	})
}
