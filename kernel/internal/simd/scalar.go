package simd

import (
	"math"
	"math/bits"
)

// Golden is 2^64 divided by the golden ratio: the step of SplitMix64.
const Golden = 0x9E3779B97F4A7C15

// HashWord is SplitMix64, as [Hash] computes it.
func HashWord(x uint64) uint64 {
	x += Golden
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// XXH3Word is XXH3-64 of the eight little-endian bytes of x, as [XXH3] computes it.
func XXH3Word(x uint64) uint64 {
	const m = 0x9FB21C651E98DF25
	x = bits.RotateLeft64(x, 32) ^ 0xC73AB174C5ECD5A2
	x = (x ^ bits.RotateLeft64(x, 49) ^ bits.RotateLeft64(x, 24)) * m
	x = (x ^ (x>>35 + 8)) * m
	return x ^ x>>28
}

// FloatWord is float64(x). Converting by halves avoids a branch on the top bit, which hashes would mispredict.
func FloatWord(x uint64) float64 {
	return float64(float64(int64(x>>32))*0x1p32) + float64(int64(x&math.MaxUint32))
}

// UnitWord is x / 2^64, as [Unit] computes it. The largest 1024 inputs round to 1.
func UnitWord(x uint64) float64 { return float64(FloatWord(x) * 0x1p-64) }

// FeistelWord is the round function of [Feistel].
func FeistelWord(half, key uint64) uint64 {
	z := half*Golden + key
	z = (z ^ z>>32) * 0xD6E8FEB86659FD93
	return z ^ z>>32
}

// SelectWord is a if cond is not zero, else b, without a branch.
func SelectWord(cond, a, b uint64) uint64 {
	if cond != 0 {
		b = a
	}
	return b
}

func float(w uint64) float64 { return math.Float64frombits(w) }

func word(x float64) uint64 { return math.Float64bits(x) }

func floatQuotient(a, b uint64) uint64 { return SelectWord(b<<1, word(float(a)/float(b)), 0) }
