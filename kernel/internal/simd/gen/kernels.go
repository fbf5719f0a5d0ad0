package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
)

// kernel describes one column kernel in both its forms.
type kernel struct {
	name, doc string
	// columns and scalars name the parameters after dst, with commas between.
	columns, scalars string
	// row is one row in Go. $a is that row of column a, and # is its index.
	row string
	// width is the number of registers of rows in a loop turn: 4, or 2 where registers are short.
	width int
	// vector emits the rows in AVX2, given the columns and then the scalars.
	vector func(v []vec) vec
}

func (p pool) kernels() []kernel {
	return slices.Concat(p.hashes(), p.integers(), p.constants(), p.choices(), p.floats())
}

func unary(name, doc, row string, vector func(a vec) vec) kernel {
	return kernel{name, doc, "a", "", row, 4, func(v []vec) vec { return vector(v[0]) }}
}

func binary(name, doc, row string, vector func(a, b vec) vec) kernel {
	return kernel{name, doc, "a, b", "", row, 2, func(v []vec) vec { return vector(v[0], v[1]) }}
}

func constant(name, doc, row string, vector func(a, k vec) vec) kernel {
	return kernel{name, doc, "a", "k", row, 4, func(v []vec) vec { return vector(v[0], v[1]) }}
}

func (p pool) hashes() []kernel {
	return []kernel{
		unary("Hash", "the SplitMix64 of a", "HashWord($a)", p.hash),
		unary("XXH3", "the XXH3-64 of a", "XXH3Word($a)", p.xxh3),
		{"HashAdd", "the SplitMix64 of a + b", "a, b", "", "HashWord($a + $b)", 4, func(v []vec) vec { return p.hash(v[0].add(v[1])) }},
		{"HashXor", "the SplitMix64 of a ^ b", "a, b", "", "HashWord($a ^ $b)", 4, func(v []vec) vec { return p.hash(v[0].xor(v[1])) }},
		constant("HashAddConst", "the SplitMix64 of a + k", "HashWord($a + k)", func(a, k vec) vec { return p.mix(a.add(k.add(p.all(golden)))) }),
		constant("HashXorConst", "the SplitMix64 of a ^ k", "HashWord($a ^ k)", func(a, k vec) vec { return p.hash(a.xor(k)) }),
		{
			"Feistel", "a ^ FeistelWord(b, key)&mask, where b and mask are below 2^32", "a, b", "key, mask",
			"$a ^ FeistelWord($b, key)&mask", 2, func(v []vec) vec { return p.feistel(v[1], v[2]).and(v[3]).xor(v[0]) },
		},
	}
}

func (p pool) integers() []kernel {
	return []kernel{
		{"Iota", "start, start+1 and so on", "", "start", "start + uint64(#)", 4, func(v []vec) vec { return p.iota(v[0], 4) }},
		binary("Add", "a + b", "$a + $b", vec.add),
		binary("Sub", "a - b", "$a - $b", vec.sub),
		binary("Mul", "a * b", "$a * $b", func(a, b vec) vec { return a.mul(b, b.swap()) }),
		binary("And", "a & b", "$a & $b", vec.and),
		binary("Or", "a | b", "$a | $b", vec.or),
		binary("Xor", "a ^ b", "$a ^ $b", vec.xor),
		binary("Shl", "a << (b % 64)", "$a << ($b % 64)", func(a, b vec) vec { return emit(build.VPSLLVQ, b.and(p.all(63)), a) }),
		binary("Shr", "a >> (b % 64)", "$a >> ($b % 64)", p.shiftRight),
	}
}

func (p pool) shiftRight(a, b vec) vec { return emit(build.VPSRLVQ, b.and(p.all(63)), a) }

func (p pool) constants() []kernel {
	division := func(name, doc, scalar string, vector func(x, d, reciprocal vec) vec) kernel {
		return kernel{name, doc, "a", "d, reciprocal", scalar + "($a, d, reciprocal)", 2, func(v []vec) vec { return vector(v[0], v[1], v[2]) }}
	}
	return []kernel{
		constant("AddConst", "a + k", "$a + k", vec.add),
		constant("MulConst", "a * k", "$a * k", func(a, k vec) vec { return a.mul(k, k.swap()) }),
		constant("AndConst", "a & k", "$a & k", vec.and),
		constant("XorConst", "a ^ k", "$a ^ k", vec.xor),
		constant("ShrConst", "a >> (k % 64)", "$a >> (k % 64)", p.shiftRight),
		constant("LtConst", "a < k", "value.Bit($a < k)", func(a, k vec) vec { return p.below(a, k).truth() }),
		division("modNarrow", "a % d, for d below narrowLimit", "remainder", p.modNarrow),
		division("modWide", "a % d, for d below wideLimit", "remainder", modWide),
		division("divWide", "a / d, for d below wideLimit", "quotient", p.divWide),
	}
}

func (p pool) choices() []kernel {
	float := func(name, operator string, predicate uint8) kernel {
		return binary(name, "a "+operator+" b", "value.Bit(float($a) "+operator+" float($b))",
			func(a, b vec) vec { return a.fcmp(predicate, b).truth() })
	}
	not := func(mask vec) vec { return mask.add(p.all(1)) }
	return []kernel{
		binary("Eq", "a == b", "value.Bit($a == $b)", func(a, b vec) vec { return a.equals(b).truth() }),
		binary("Ne", "a != b", "value.Bit($a != $b)", func(a, b vec) vec { return not(a.equals(b)) }),
		binary("Lt", "a < b", "value.Bit($a < $b)", func(a, b vec) vec { return p.below(a, b).truth() }),
		binary("Le", "a <= b", "value.Bit($a <= $b)", func(a, b vec) vec { return not(p.below(b, a)) }),
		float("FloatEq", "==", floatEq),
		float("FloatNe", "!=", floatNe),
		float("FloatLt", "<", floatLt),
		float("FloatLe", "<=", floatLe),
		{
			"Select", "a where cond is not zero, and b elsewhere", "cond, a, b", "", "SelectWord($cond, $a, $b)", 2,
			func(v []vec) vec { return v[0].equals(p.all(0)).choose(v[2], v[1]) },
		},
	}
}

func (p pool) floats() []kernel {
	return []kernel{
		unary("ToFloat", "the float nearest to a", "word(FloatWord($a))", func(a vec) vec { return p.float(a, 1) }),
		unary("Unit", "the float nearest to a / 2^64", "word(UnitWord($a))", func(a vec) vec { return p.float(a, 0x1p-64) }),
		binary("FloatAdd", "a + b", "word(float($a) + float($b))", vec.fadd),
		binary("FloatSub", "a - b", "word(float($a) - float($b))", vec.fsub),
		binary("FloatMul", "a * b", "word(float($a) * float($b))", vec.fmul),
		binary("FloatDiv", "a / b, or 0 where b is zero", "floatQuotient($a, $b)", func(a, b vec) vec {
			return emit(build.VDIVPD, b, a).unless(b.fcmp(floatEq, p.all(0)))
		}),
		{
			"Affine", "the floats base + a*span, rounded twice", "a", "base, span",
			"word(float(base) + float64(float($a)*float(span)))", 4, func(v []vec) vec { return v[1].fadd(v[0].fmul(v[2])) },
		},
	}
}
