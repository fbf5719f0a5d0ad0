package permute

import (
	"errors"
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// firstKey is the position in the PCG sequence at which the round keys start.
const firstKey = 1_000_000_000

// walk permutes the numbers below size. A Feistel network permutes those below the next power of four, and is applied
// again until its result is in range.
type walk struct {
	size, halfBits, mask uint64
	divisor              simd.Divisor
	keys                 [6]uint64
}

func cycleWalk(c *fn.Call) (fn.Body, error) {
	size := c.U64(0)
	if size == 0 {
		return fn.Body{}, errors.New("the range must be above 0")
	}
	halfBits := uint64(bits.Len64(size-1)+1) / 2
	w := &walk{size: size, halfBits: halfBits, mask: 1<<halfBits - 1, divisor: simd.NewDivisor(size)}
	for i := range w.keys {
		w.keys[i] = pcg(firstKey+uint64(i), c.U64(1), c.U64(2))
	}
	body := fn.Map1(w.at)
	body.NewColumns = func() fn.Columns { return (&walker{walk: w}).fill }
	return body, nil
}

func (w *walk) at(position uint64) uint64 {
	v := w.divisor.Mod(position)
	left, right := v>>w.halfBits, v&w.mask
	for {
		for _, key := range &w.keys {
			left, right = right, left^simd.FeistelWord(right, key)&w.mask
		}
		if v = left<<w.halfBits | right; v < w.size {
			return v
		}
	}
}

// walker holds the rows of a batch that are still out of range: their halves, and where each belongs.
type walker struct {
	*walk
	left, right, rows []uint64
}

func (w *walker) fill(out, in []*value.Column) error {
	dst := out[0].Words
	n := len(dst)
	if room := simd.Padded(n); len(w.rows) < room {
		w.left, w.right, w.rows = make([]uint64, room), make([]uint64, room), make([]uint64, room)
	}
	w.divisor.ModAll(dst, in[0].Words)
	simd.ShrConst(w.left[:n], dst, w.halfBits)
	simd.AndConst(w.right[:n], dst, w.mask)
	simd.Iota(w.rows[:n], 0)
	for n > 0 {
		left, right := w.left[:n], w.right[:n]
		for _, key := range &w.keys { // An even number of rounds leaves each half in its own slice.
			simd.Feistel(left, left, right, key, w.mask)
			left, right = right, left
		}
		n = w.settle(dst, n)
	}
	return nil
}

// settle stores the first n pending rows, moves those still out of range to the front, and counts them. It does not
// branch on a row's fate, which is random.
func (w *walker) settle(dst []uint64, n int) int {
	left, right, rows := w.left[:n], w.right[:n], w.rows[:n]
	shift, size, kept := w.halfBits%64, w.size, 0
	for i, row := range rows {
		l, r := left[i], right[i]
		v := l<<shift | r
		dst[row] = v
		left[kept], right[kept], rows[kept] = l, r, row
		kept += int(value.Bit(v >= size))
	}
	return kept
}
