package decimal_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestANumberShowsAsItWasWritten(t *testing.T) {
	for text, want := range map[string]value.Type{
		"18446744073709551615": value.U64, "-5": value.I64, "1.25": value.F64, "2.0": value.F64,
		"18446744073709551616": value.JSON, "1.10": value.JSON, "12345678901234567.89": value.JSON, "1e400": value.JSON,
	} {
		v := decimal.Value(text)
		assert.Equal(t, want, v.Type, text)
		assert.Equal(t, text, v.String())
	}
}

func TestResultsKeepTheirOperandsZeros(t *testing.T) {
	for _, c := range [][4]string{
		{"1.10", "+", "2.20", "3.30"}, {"1.25", "+", "1.25", "2.5"}, {"1.10", "*", "1.10", "1.21"}, {"0.10", "-", "0.15", "-0.05"},
		{"1e3", "+", "1", "1001"}, {"18446744073709551616", "-", "1", "18446744073709551615"}, {"1.50", "-", "1.5", "0.00"},
	} {
		got, err := decimal.Compute(c[1][0], decimal.Value(c[0]), decimal.Value(c[2]))
		require.NoError(t, err)
		assert.Equal(t, c[3], got.String(), c)
	}
	_, err := decimal.Compute('+', decimal.Value("1e99999999999999999999"), value.OfU64(1))
	assert.ErrorContains(t, err, "up to 10000 digits")
}

func TestArithmeticAgreesWithFractions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() string {
		return fmt.Sprintf("%d.%03de%d", random.Int64()>>random.IntN(64)-5, random.IntN(1000), random.IntN(60)-30)
	}
	exact := func(text string) *big.Rat {
		x, ok := new(big.Rat).SetString(text)
		require.True(t, ok, text)
		return x
	}
	for range 500 {
		a, b := number(), number()
		for op, f := range map[byte]func(z, x, y *big.Rat) *big.Rat{'+': (*big.Rat).Add, '-': (*big.Rat).Sub, '*': (*big.Rat).Mul} {
			got, err := decimal.Compute(op, decimal.Value(a), decimal.Value(b))
			require.NoError(t, err)
			require.Zero(t, f(new(big.Rat), exact(a), exact(b)).Cmp(exact(got.String())), "%s %c %s", a, op, b)
		}
		order, err := decimal.Compare(decimal.Value(a), decimal.Value(b))
		require.NoError(t, err)
		require.Equal(t, exact(a).Cmp(exact(b)), order)
	}
}
