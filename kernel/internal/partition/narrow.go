package partition

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Over gives the partitions that a cursor's "over" value stands for. One made for another extent is carried over by its
// percentages, unless the cursor is open-ended, and so has no extent to scale to.
func Over(over value.Value, extent uint64, open bool) ([]value.Partition, error) {
	if over.Type == value.Str {
		return Resolve(over.Span, extent)
	}
	list, ok := over.Partitions()
	if p, single := over.Partition(); single {
		list = []value.Partition{p}
	} else if !ok {
		return nil, fmt.Errorf("%w: 'over' takes a partition spec or a partition, not %s", value.ErrTypeMismatch, over)
	}
	scale := func(pct float64) uint64 {
		if at := math.Round(pct / 100 * float64(extent)); at < float64(extent) {
			return uint64(at)
		}
		return extent
	}
	for i, p := range list {
		if p.Extent != extent && !open {
			list[i].Start, list[i].End, list[i].Extent = scale(p.StartPct), scale(p.EndPct), extent
		}
	}
	return list, nil
}
