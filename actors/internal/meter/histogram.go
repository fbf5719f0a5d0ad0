package meter

import (
	"math/bits"
	"slices"
	"time"
)

// Times are counted in bins of microseconds, which hold three digits. Below 2,048 each microsecond has a bin. From there
// on, each doubling has 1,024.
const (
	// longest is the most microseconds that the bins tell apart: 71 minutes. Longer times count as this.
	longest         = 1<<32 - 1
	binsPerDoubling = 1 << 10
)

// bin numbers a range of times. The highest is 23,551.
type bin uint16

func binOf(micros int64) bin {
	shift := bits.Len64(uint64(micros) / (2 * binsPerDoubling))
	return bin(int64(shift)*binsPerDoubling + micros>>shift)
}

// lowest is the least number of microseconds in the bin.
func (b bin) lowest() int64 {
	shift := max(int64(b)/binsPerDoubling-1, 0)
	return (int64(b) - shift*binsPerDoubling) << shift
}

// histogram has a count for every bin up to its longest time, so adding to it is fast. It takes up to 230 KB, so an op
// keeps its times in a [packedTimes] instead. The zero value is empty.
type histogram struct {
	counts []uint64
	// used lists the bins whose count is not 0.
	used []bin
	max  time.Duration
	sum  float64
	// view is the memory that the method samples reuses.
	view samples
}

func (h *histogram) count(b bin, n uint64) {
	if int(b) >= len(h.counts) {
		h.counts = append(h.counts, make([]uint64, int(b)+1-len(h.counts))...)
	}
	if h.counts[b] == 0 {
		h.used = append(h.used, b)
	}
	h.counts[b] += n
}

func (h *histogram) add(s samples) {
	for i, micros := range s.Micros {
		h.count(binOf(micros), uint64(s.Counts[i]))
	}
	h.max, h.sum = max(h.max, s.Max), h.sum+s.Sum
}

// samples gives the contents. They are valid until it is called again.
func (h *histogram) samples() samples {
	slices.Sort(h.used)
	s := samples{Micros: h.view.Micros[:0], Counts: h.view.Counts[:0], Max: h.max, Sum: h.sum}
	for _, b := range h.used {
		s.Micros, s.Counts = append(s.Micros, b.lowest()), append(s.Counts, int64(h.counts[b]))
	}
	h.view = s
	return s
}

// reset empties the histogram, and keeps its memory.
func (h *histogram) reset() {
	for _, b := range h.used {
		h.counts[b] = 0
	}
	h.used, h.max, h.sum = h.used[:0], 0, 0
}

// take gives the contents, as the method samples does, and empties the histogram.
func (h *histogram) take() samples {
	defer h.reset()
	return h.samples()
}
