package textplan

import "github.com/pdrun/pdrun/kernel/internal/value"

// maxDigits is the length of the largest u64.
const maxDigits = 20

// isDigits reports whether an integer in this format is decimal digits alone, but for a sign.
func (f *Format) isDigits() bool {
	return f.Radix == 0 && (f.Width == 0 || f.Width > 0 && f.Width <= maxDigits && f.Zero && !f.Left)
}

// cellSize is the distance between cells of one, two or three groups of eight digits.
func cellSize(groups int) int { return 4 << groups }

// integers renders a column with at least width digits in each row, in cells as narrow as its range allows. It
// declines negative numbers that have a width.
func (c *cells) integers(words []uint64, signed bool, width int, scratch []uint64) (f field, ok bool) {
	sizes := words
	_, most := extent(words)
	negative := signed && int64(most) < 0
	if negative {
		if width > 0 {
			return field{}, false
		}
		sizes = scratch[:len(words)]
		for i, w := range words {
			sign := uint64(int64(w) >> 63)
			sizes[i] = w ^ sign - sign
		}
		_, most = extent(sizes)
	}
	var buf [32]byte
	longest := max(width, len(appendUint(buf[:0], most))+int(value.Bit(negative)))
	groups := (longest + 7) / 8
	b := resize(c.bytes, (len(words)+lanes)*cellSize(groups))
	digits(b, c.spans, sizes, groups, max(width, 1))
	if negative {
		for i, w := range words { // Each cell has room for a sign, so all get one, and only some spans take it in.
			b[c.spans[i]>>32-1] = '-'
			c.spans[i] -= (1<<32 - 1) * (w >> 63)
		}
	}
	f = c.finish(b, longest)
	f.size = longest * len(words)
	return f, true
}
