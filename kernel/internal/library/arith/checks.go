package arith

import (
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

func checks() []fn.Decl {
	const namedSig = `(input: u64, const name: str = "value") -> u64`
	return []fn.Decl{
		{
			Name: "clamp", Sig: "(input: u64, const min: u64, const max: u64) -> u64", Build: clamp,
			Doc: "Gives the number from min to max that is nearest the input.",
		},
		{
			Name: "in_range", Sig: "(input: u64, const lo: u64 = 0, const hi: u64 = 18446744073709551615) -> u64",
			Build: inRange, Doc: "Passes the input on, and is an error if it is below lo or above hi.",
		},
		{
			Name: "is_one_of", Sig: "(input: u64, const allowed: u64...) -> u64", Build: isOneOf,
			Doc: "Passes the input on, and is an error if it is not listed.",
		},
		{
			Name: "is_positive", Sig: namedSig, Build: isPositive,
			Doc: "Passes the input on; 0 is an error that mentions name.",
		},
		{
			Name: "required", Sig: namedSig, Traits: fn.SeesNone | fn.NeverNone, Build: required,
			Doc: "Passes the input on; None is an error that mentions name.",
		},
		{
			Name: "this_or", Sig: "(primary: u64, default: u64) -> u64", Traits: fn.SeesNone, Body: fn.General(thisOr),
			Choice: fn.OrElse(), Doc: "Gives primary, or default in place of None.",
		},
	}
}

func clamp(c *fn.Call) (fn.Body, error) {
	lo, hi := c.U64(0), c.U64(1)
	if lo > hi { // Like a divisor of zero, this compiles in Polydat.
		return fn.Failing(fmt.Errorf("min (%d) is above max (%d)", lo, hi)), nil
	}
	return fn.Map1(func(x uint64) uint64 { return min(max(x, lo), hi) }).Tuned(simd.Unary(func(dst, src []uint64) {
		for i, x := range src {
			dst[i] = min(max(x, lo), hi)
		}
	})), nil
}

func inRange(c *fn.Call) (fn.Body, error) {
	lo, hi := c.U64(0), c.U64(1)
	return fn.Try1(func(x uint64) (uint64, error) {
		if x < lo || x > hi {
			return 0, fmt.Errorf("%d is outside the range %d to %d", x, lo, hi)
		}
		return x, nil
	}), nil
}

func isOneOf(c *fn.Call) (fn.Body, error) {
	allowed := constantWords(c)
	return fn.Try1(func(x uint64) (uint64, error) {
		if !slices.Contains(allowed, x) {
			return 0, fmt.Errorf("%d is not one of %v", x, allowed)
		}
		return x, nil
	}), nil
}

func isPositive(c *fn.Call) (fn.Body, error) {
	name := c.Str(0)
	return fn.Try1(func(x uint64) (uint64, error) {
		if x == 0 {
			return 0, fmt.Errorf("%s must be above 0", name)
		}
		return x, nil
	}), nil
}

func required(c *fn.Call) (fn.Body, error) {
	name := c.Str(0)
	return fn.General(func(r *fn.Row) error {
		if r.Arg(0).IsNone() {
			return fmt.Errorf("%s is required, but is None", name)
		}
		return r.Set(0, r.Arg(0))
	}), nil
}

func thisOr(r *fn.Row) error {
	if r.Arg(0).IsNone() {
		return r.Set(0, r.Arg(1))
	}
	return r.Set(0, r.Arg(0))
}
