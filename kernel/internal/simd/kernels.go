package simd

import "github.com/pdrun/pdrun/kernel/internal/value"

// Iota fills dst row by row.
func Iota(dst []uint64, start uint64) {
	for i := range dst {
		dst[i] = start + uint64(i)
	}
}

// Hash fills dst row by row.
func Hash(dst, a []uint64) {
	for i := range dst {
		dst[i] = HashWord(a[i])
	}
}

// XXH3 fills dst row by row.
func XXH3(dst, a []uint64) {
	for i := range dst {
		dst[i] = XXH3Word(a[i])
	}
}

// ToFloat fills dst row by row.
func ToFloat(dst, a []uint64) {
	for i := range dst {
		dst[i] = word(FloatWord(a[i]))
	}
}

// Unit fills dst row by row.
func Unit(dst, a []uint64) {
	for i := range dst {
		dst[i] = word(UnitWord(a[i]))
	}
}

// HashAdd fills dst row by row.
func HashAdd(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = HashWord(a[i] + b[i])
	}
}

// HashXor fills dst row by row.
func HashXor(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = HashWord(a[i] ^ b[i])
	}
}

// Add fills dst row by row.
func Add(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub fills dst row by row.
func Sub(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul fills dst row by row.
func Mul(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// And fills dst row by row.
func And(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] & b[i]
	}
}

// Or fills dst row by row.
func Or(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] | b[i]
	}
}

// Xor fills dst row by row.
func Xor(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] ^ b[i]
	}
}

// Shl fills dst row by row.
func Shl(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] << (b[i] & 63)
	}
}

// Shr fills dst row by row.
func Shr(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = a[i] >> (b[i] & 63)
	}
}

// Eq fills dst row by row.
func Eq(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(a[i] == b[i])
	}
}

// Ne fills dst row by row.
func Ne(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(a[i] != b[i])
	}
}

// Lt fills dst row by row.
func Lt(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(a[i] < b[i])
	}
}

// Le fills dst row by row.
func Le(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(a[i] <= b[i])
	}
}

// FloatEq fills dst row by row.
func FloatEq(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(float(a[i]) == float(b[i]))
	}
}

// FloatNe fills dst row by row.
func FloatNe(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(float(a[i]) != float(b[i]))
	}
}

// FloatLt fills dst row by row.
func FloatLt(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(float(a[i]) < float(b[i]))
	}
}

// FloatLe fills dst row by row.
func FloatLe(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = value.Bit(float(a[i]) <= float(b[i]))
	}
}

// FloatAdd fills dst row by row.
func FloatAdd(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = word(float(a[i]) + float(b[i]))
	}
}

// FloatSub fills dst row by row.
func FloatSub(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = word(float(a[i]) - float(b[i]))
	}
}

// FloatMul fills dst row by row.
func FloatMul(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = word(float(a[i]) * float(b[i]))
	}
}

// FloatDiv fills dst row by row.
func FloatDiv(dst, a, b []uint64) {
	for i := range dst {
		dst[i] = floatQuotient(a[i], b[i])
	}
}

// Select fills dst row by row.
func Select(dst, c, a, b []uint64) {
	for i := range dst {
		dst[i] = SelectWord(c[i], a[i], b[i])
	}
}

// AddConst fills dst row by row.
func AddConst(dst, a []uint64, k uint64) {
	for i := range dst {
		dst[i] = a[i] + k
	}
}

// MulConst fills dst row by row.
func MulConst(dst, a []uint64, k uint64) {
	for i := range dst {
		dst[i] = a[i] * k
	}
}

// AndConst fills dst row by row.
func AndConst(dst, a []uint64, k uint64) {
	for i := range dst {
		dst[i] = a[i] & k
	}
}

// XorConst fills dst row by row.
func XorConst(dst, a []uint64, k uint64) {
	for i := range dst {
		dst[i] = a[i] ^ k
	}
}

// ShrConst fills dst row by row.
func ShrConst(dst, a []uint64, k uint64) {
	for i := range dst {
		dst[i] = a[i] >> (k & 63)
	}
}

// LtConst fills dst row by row.
func LtConst(dst, a []uint64, k uint64) {
	for i := range dst {
		dst[i] = value.Bit(a[i] < k)
	}
}

// Affine fills dst row by row.
func Affine(dst, a []uint64, base, span uint64) {
	for i := range dst {
		dst[i] = word(float(base) + float64(float(a[i])*float(span)))
	}
}

// Feistel fills dst row by row.
func Feistel(dst, a, b []uint64, key, mask uint64) {
	for i := range dst {
		dst[i] = a[i] ^ FeistelWord(b[i], key)&mask
	}
}

// divWide fills dst row by row.
func divWide(dst, a []uint64, d, m uint64) {
	for i := range dst {
		dst[i] = quotient(a[i], d, m)
	}
}

// divWideGo fills dst row by row.
func divWideGo(dst, a []uint64, d, m uint64) {
	for i := range dst {
		dst[i] = quotient(a[i], d, m)
	}
}

// modWide fills dst row by row.
func modWide(dst, a []uint64, d, m uint64) {
	for i := range dst {
		dst[i] = remainder(a[i], d, m)
	}
}

// modWideGo fills dst row by row.
func modWideGo(dst, a []uint64, d, m uint64) {
	for i := range dst {
		dst[i] = remainder(a[i], d, m)
	}
}

// modNarrow fills dst row by row.
func modNarrow(dst, a []uint64, d, m uint64) {
	for i := range dst {
		dst[i] = remainder(a[i], d, m)
	}
}
