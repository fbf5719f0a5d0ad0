package arith

import (
	"errors"
	"math/bits"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func powers() []fn.Decl {
	return []fn.Decl{{
		Name: "pow_mod", Added: true, Sig: "(const base: u64, exponent: u64, const modulus: u64) -> u64", Build: powMod,
		Doc: "Gives the exact remainder of a power; number n of a Lehmer sequence is its seed times this, over the same modulus.",
	}}
}

// powerTable turns a power into one multiplication for each byte of the exponent.
type powerTable struct {
	modulus uint64
	// factors[i][b] is the base to the power of b * 256^i.
	factors [8][256]uint64
}

func powMod(c *fn.Call) (fn.Body, error) {
	base, t := c.U64(0), &powerTable{modulus: c.U64(1)}
	if t.modulus == 0 {
		return fn.Body{}, errors.New("the modulus must be above 0")
	}
	base %= t.modulus
	for i := range t.factors {
		power := 1 % t.modulus
		for b := range t.factors[i] {
			t.factors[i][b], power = power, t.times(power, base)
		}
		base = power
	}
	body := fn.Map1(t.one).Sized(int(unsafe.Sizeof(*t)))
	if t.modulus <= 1<<32 {
		body = body.Tuned(t.all)
	}
	return body, nil
}

// times multiplies two remainders.
func (t *powerTable) times(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	_, rest := bits.Div64(high, low, t.modulus)
	return rest
}

func (t *powerTable) one(exponent uint64) uint64 {
	power := t.factors[0][byte(exponent)]
	for i := 1; exponent > 255; i++ {
		exponent >>= 8
		power = t.times(power, t.factors[i][byte(exponent)])
	}
	return power
}

// all needs a modulus small enough that the product of two remainders fits a word.
func (t *powerTable) all(out *value.Column, in []*value.Column) error {
	powers, divisor := out.Words, simd.NewDivisor(t.modulus)
	exponents, used := in[0].Words[:len(powers)], uint64(0)
	for row, exponent := range exponents {
		powers[row] = t.factors[0][byte(exponent)]
		used |= exponent
	}
	for shift := 8; shift < bits.Len64(used); shift += 8 {
		factors := &t.factors[shift/8]
		for row, exponent := range exponents {
			powers[row] *= factors[byte(exponent>>(shift&63))]
		}
		divisor.ModAll(powers, powers)
	}
	return nil
}
