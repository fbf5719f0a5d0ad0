package textplan

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// zeros turns eight digit values into their characters.
const zeros = 0x3030303030303030

// eightDigits spreads x, which is below 1e8, into a digit for each byte, the first digit lowest.
func eightDigits(x uint64) uint64 {
	q := x * 3518437209 >> 45
	x = x<<32 - q*(10000<<32-1)
	q = x * 5243 >> 19 & 0x7f_0000007f
	x = x<<16 - q*(100<<16-1)
	q = x * 103 >> 10 & 0x000f_000f_000f_000f
	return x<<8 - q*(10<<8-1)
}

// leadingZeros counts the zeros that start the result of eightDigits, short of its last digit.
func leadingZeros(digits uint64) int { return bits.TrailingZeros64(digits|1<<56) >> 3 }

// appendUint is strconv.AppendUint, quicker for taking eight digits at a time. It may write to the spare capacity of dst.
func appendUint(dst []byte, x uint64) []byte {
	n := len(dst)
	dst = slices.Grow(dst, 24)
	room := (*[24]byte)(dst[n : n+24])
	switch {
	case x < 1e8:
		return dst[:n+putLeading(room, x)]
	case x < 1e16:
		k := putLeading(room, x/1e8)
		binary.LittleEndian.PutUint64(room[k:], eightDigits(x%1e8)|zeros)
		return dst[:n+k+8]
	default:
		k := putLeading(room, x/1e16)
		binary.LittleEndian.PutUint64(room[k:], eightDigits(x/1e8%1e8)|zeros)
		binary.LittleEndian.PutUint64(room[k+8:], eightDigits(x%1e8)|zeros)
		return dst[:n+k+16]
	}
}

// putLeading writes x, which is below 1e8, and returns its length.
func putLeading(room *[24]byte, x uint64) int {
	d := eightDigits(x)
	skip := leadingZeros(d)
	binary.LittleEndian.PutUint64(room[:], (d|zeros)>>(8*skip&63))
	return 8 - skip
}

func appendInt(dst []byte, word uint64) []byte {
	if int64(word) < 0 {
		dst, word = append(dst, '-'), -word
	}
	return appendUint(dst, word)
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// appendFixed is value.AppendFixed, in exact integer arithmetic where the fraction fits in 64 bits.
func appendFixed(dst []byte, x float64, decimals int) []byte {
	word := math.Float64bits(x)
	mantissa, shift := word&(1<<52-1)|1<<52, 1075-int(word>>52&0x7ff)
	if x == 0 {
		mantissa, shift = 0, 1
	}
	if shift < 0 || shift > 64 || decimals < 0 || decimals >= len(powersOfTen) {
		return value.AppendFixed(dst, x, decimals)
	}
	whole, scale := mantissa>>shift, powersOfTen[decimals]
	fraction, rest := bits.Mul64(mantissa<<(64-shift), scale)
	odd := (whole*scale + fraction) & 1
	if fraction += value.Bit(rest > 1<<63-odd); fraction == scale {
		whole, fraction = whole+1, 0
	}
	if math.Signbit(x) && whole|fraction != 0 {
		dst = append(dst, '-')
	}
	if dst = appendUint(dst, whole); decimals == 0 {
		return dst
	}
	end := len(dst) + 1 + decimals
	return binary.LittleEndian.AppendUint64(append(dst, '.'), (eightDigits(fraction)|zeros)>>(64-8*decimals))[:end]
}
