package arith

import (
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func constants() []fn.Decl {
	constant := func(c *fn.Call) (fn.Body, error) { return fn.Constant(c.Consts[0]), nil }
	return []fn.Decl{
		{Name: "const_u64", Sig: "(const value: u64) -> u64", Build: constant, Doc: "Always gives the same integer."},
		{Name: "const_f64", Sig: "(const value: f64 = 0.0) -> f64", Build: constant, Doc: "Always gives the same float."},
		{
			Name: "const_bool", Sig: "(const value: u64 = 0) -> bool", Doc: "Always gives true, or false if value is 0.",
			Build: func(c *fn.Call) (fn.Body, error) { return fn.Constant(value.OfBool(c.U64(0) != 0)), nil },
		},
		{
			Name: "fixed_values_u64", Sig: "(input: u64, const values: u64...) -> u64", Build: FixedValues,
			Doc: "Steps through the listed values as the input counts up, starting over after the last.",
		},
	}
}

func constantWords(c *fn.Call) []uint64 {
	words := make([]uint64, len(c.Consts))
	for i := range words {
		words[i] = c.U64(i)
	}
	return words
}

// FixedValues builds the function that steps through its constants, which are words of any one type.
func FixedValues(c *fn.Call) (fn.Body, error) {
	values := constantWords(c)
	if len(values) == 0 {
		return fn.Body{}, errors.New("there must be at least one value")
	}
	count := simd.NewDivisor(uint64(len(values)))
	return fn.Map1(func(x uint64) uint64 { return values[count.Mod(x)] }).Tuned(simd.Unary(func(dst, src []uint64) {
		count.ModAll(dst, src)
		for i, at := range dst {
			dst[i] = values[at]
		}
	})), nil
}
