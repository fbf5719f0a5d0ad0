package arith_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/kernel/internal/library/arith"
	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestPowModAgreesWithBigIntegers(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(1, 2)), func(n uint64) *big.Int { return new(big.Int).SetUint64(n) }
	for _, modulus := range []uint64{1, 2, 1000, 1<<31 - 1, 1<<32 - 5, 1 << 32, 1<<32 + 15, 1<<61 - 1, math.MaxUint64} {
		for _, base := range []uint64{0, 16807, modulus - 1, random.Uint64()} {
			call := calltest.Of(arith.Family(), "pow_mod", value.OfU64(base), value.OfU64(modulus))
			exponents := calltest.Column(65, func(i uint64) value.Value { return value.OfU64((random.Uint64() | 1<<63) >> i) })
			for _, exponent := range exponents.Words {
				want := new(big.Int).Exp(whole(base), whole(exponent), whole(modulus))
				assert.Equal(t, want.String(), call.Text(t, value.OfU64(exponent)), "%d^%d mod %d", base, exponent, modulus)
			}
			if modulus <= 1<<32 {
				call.Agree(t, exponents)
			}
		}
	}
}

// Park and Miller (1988) give this number as the check of their generator.
func TestPowModJumpsALehmerSequence(t *testing.T) {
	call := calltest.Of(arith.Family(), "pow_mod", value.OfU64(16807), value.OfU64(1<<31-1))
	assert.Equal(t, "1043618065", call.Text(t, value.OfU64(10_000)))
}
