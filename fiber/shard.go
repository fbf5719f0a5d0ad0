package fiber

import (
	"context"
	"fmt"
	"math/bits"
)

// Shard is part Index, from 0, of a data set cut into Count contiguous parts. The zero Shard is the whole.
type Shard struct{ Index, Count uint64 }

func (s Shard) check() error {
	if s.Index >= max(s.Count, 1) {
		return fmt.Errorf("there is no shard %d of %d: they count from 0", s.Index, s.Count)
	}
	return nil
}

// of gives the shard's part of so many rows: the number of its first, and how many. Parts differ by at most one row.
func (s Shard) of(rows uint64) (first, n uint64) {
	edge := func(i uint64) uint64 {
		high, low := bits.Mul64(rows, i)
		at, _ := bits.Div64(high, low, s.Count)
		return at
	}
	if s.Index >= s.Count {
		return 0, rows
	}
	return edge(s.Index), edge(s.Index+1) - edge(s.Index)
}

// skip walks past up to n rows without making them, and says how many there were.
func (p *planner) skip(ctx context.Context, n uint64) (skipped uint64, err error) {
	var work pieces
	for skipped < n && p.plan(ctx, &work, min(n-skipped, maxChunkRows)) {
		for _, piece := range work.list {
			skipped += piece.cycles.len()
		}
		if work.err != nil {
			return skipped, work.err
		}
		if err := ctx.Err(); err != nil {
			return skipped, err
		}
	}
	return skipped, nil
}
