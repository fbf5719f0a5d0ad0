package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
)

const golden = 0x9E3779B97F4A7C15

func (p pool) times(x vec, k uint64) vec { return x.mul(p.all(k), p.all(k>>32)) }

// below is the mask of x < y. AVX2 compares only signed words, so both are moved by 2^63.
func (p pool) below(x, y vec) vec {
	return emit(build.VPCMPGTQ, x.xor(p.all(1<<63)), y.xor(p.all(1<<63)))
}

func (p pool) hash(x vec) vec { return p.mix(x.add(p.all(golden))) }

func (p pool) mix(x vec) vec {
	x = p.times(x.xorShr(30), 0xBF58476D1CE4E5B9)
	return p.times(x.xorShr(27), 0x94D049BB133111EB).xorShr(31)
}

func (p pool) xxh3(x vec) vec {
	const m = 0x9FB21C651E98DF25
	x = x.swap().xor(p.all(0xC73AB174C5ECD5A2))
	x = p.times(x.xor(x.shl(49)).xor(x.shr(15)).xor(x.shl(24)).xor(x.shr(40)), m)
	return p.times(x.xor(x.shr(35).add(p.all(8))), m).xorShr(28)
}

// float is x * scale, for a power of two. Each half of x becomes the mantissa of a float with a known offset; taking
// the offsets away is exact, so the last sum is the only rounding.
func (p pool) float(x vec, scale float64) vec {
	constant := func(f float64) vec { return p.all(math.Float64bits(f * scale)) }
	high := x.shr(32).or(constant(0x1p84)).fsub(constant(0x1p84 + 0x1p52))
	return high.fadd(x.and(p.all(math.MaxUint32)).or(constant(0x1p52)))
}

// feistel is right in its low half only, given a half below 2^32. That saves a product and several shifts.
func (p pool) feistel(half, key vec) vec {
	const m = 0xD6E8FEB86659FD93
	z := half.mul32(p.all(golden >> 32)).shl(32).add(half.mul32(p.all(golden))).add(key)
	high := z.swap()
	low := z.xor(high)
	cross := high.mul32(p.all(m)).add(low.mul32(p.all(m >> 32)))
	product := low.mul32(p.all(m))
	return product.xor(cross.add(product.swap()))
}

// estimate is at most 3 below the quotient: it leaves out the low partial product of x * reciprocal, and the carries.
func estimate(x, reciprocal vec) vec {
	high, upper := x.swap(), reciprocal.swap()
	return high.mul32(upper).add(high.mul32(reciprocal).shr(32)).add(x.mul32(upper).shr(32))
}

// modNarrow corrects the remainder in 32 bits, where a subtraction that wraps loses to the unsigned minimum.
func (p pool) modNarrow(x, d, reciprocal vec) vec {
	r := x.sub(estimate(x, reciprocal).mul32(d)).and(p.all(math.MaxUint32))
	r = emit(build.VPMINUD, emit(build.VPSUBD, d.add(d), r), r)
	return emit(build.VPMINUD, emit(build.VPSUBD, d, r), r)
}

// reduce takes d from r where it fits, and also gives the difference, which is negative elsewhere.
func reduce(r, d vec) (rest, difference vec) {
	difference = r.sub(d)
	return difference.choose(r, difference), difference
}

func modWide(x, d, reciprocal vec) vec {
	r, _ := reduce(x.sub(estimate(x, reciprocal).mul(d, d.swap())), d.add(d))
	r, _ = reduce(r, d)
	return r
}

func (p pool) divWide(x, d, reciprocal vec) vec {
	q := estimate(x, reciprocal)
	r, twice := reduce(x.sub(q.mul(d, d.swap())), d.add(d))
	return q.add(p.all(3)).sub(twice.truth().shl(1)).sub(r.sub(d).truth())
}

func (p pool) iota(start vec, width int) vec {
	var rows vec
	for i := range uint64(width) {
		rows = append(rows, start.add(p.lanes([4]uint64{4 * i, 4*i + 1, 4*i + 2, 4*i + 3}))...)
	}
	build.VPADDQ(p.all(4 * uint64(width))[0], start[0], start[0])
	return rows
}
