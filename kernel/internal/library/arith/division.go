package arith

import (
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

var errZeroDivisor = errors.New("division by zero")

func divisions() []fn.Decl {
	const wireSig = "(input: u64, divisor: u64) -> u64"
	div, mod := division{quotient, simd.Divisor.DivAll}, division{remainder, simd.Divisor.ModAll}
	return []fn.Decl{
		{Name: "u64_div", Sig: binarySig, Body: div.lenient(), Doc: "Divides a by b, rounding down; gives 0 if b is 0."},
		{Name: "u64_mod", Sig: binarySig, Body: mod.lenient(), Doc: "Gives the remainder of a over b, or 0 if b is 0."},
		{Name: "div_wire", Sig: wireSig, Body: div.strict(), Doc: "Divides, rounding down; a divisor of 0 is an error."},
		{Name: "mod_wire", Sig: wireSig, Body: mod.strict(), Doc: "Gives the remainder; a divisor of 0 is an error."},
		{
			Name: "div", Sig: "(input: u64, const divisor: u64) -> u64", Doc: "Divides by a constant, rounding down.",
			Build: byConstant(func(d simd.Divisor) fn.Body { return fn.Map1(d.Div).Tuned(simd.Unary(d.DivAll)) }),
		},
		{
			Name: "mod", Sig: "(input: u64, const modulus: u64) -> u64", Doc: "Gives the remainder over a constant.",
			Build: byConstant(func(d simd.Divisor) fn.Body { return fn.Map1(d.Mod).Tuned(simd.Unary(d.ModAll)) }),
		},
		{
			Name: "mixed_radix", Sig: "(input: u64, const radixes: u64...) -> (u64...)", Build: mixedRadix, Shape: radixShape,
			Doc: "Splits a number into one digit per radix, lowest first; a last radix of 0 takes all that is left.",
		},
	}
}

// byConstant lets a divisor of zero compile, as Polydat does: a program may never pull that wire.
func byConstant(body func(simd.Divisor) fn.Body) func(*fn.Call) (fn.Body, error) {
	return func(c *fn.Call) (fn.Body, error) {
		if c.U64(0) == 0 {
			return fn.Failing(errZeroDivisor), nil
		}
		return body(simd.NewDivisor(c.U64(0))), nil
	}
}

// division is the quotient or the remainder, with the divisor on a wire.
type division struct {
	scalar  func(a, b uint64) uint64
	uniform func(d simd.Divisor, dst, src []uint64)
}

func quotient(a, b uint64) uint64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func remainder(a, b uint64) uint64 {
	if b == 0 {
		return 0
	}
	return a % b
}

func (d division) lenient() fn.Body { return fn.Map2(d.scalar).Tuned(d.columns) }

func (d division) strict() fn.Body {
	body := fn.Try2(func(a, b uint64) (uint64, error) {
		if b == 0 {
			return 0, errZeroDivisor
		}
		return d.scalar(a, b), nil
	})
	body.NewColumns = func() fn.Columns {
		var failures fn.FailedRows
		return func(out, in []*value.Column) error {
			err, divisors := d.columns(out[0], in), in[1].Words
			if in[1].Uniform {
				divisors = divisors[:min(len(divisors), 1)]
			}
			if !slices.Contains(divisors, 0) {
				return err
			}
			for i := range failures.Reset(len(out[0].Words)) {
				failures.Rows[i] = in[1].Words[i] == 0
			}
			return &failures
		}
	}
	return body
}

func (d division) columns(out *value.Column, in []*value.Column) error {
	a, b := in[0].Words, in[1].Words
	if in[1].Uniform && len(b) > 0 && b[0] != 0 {
		d.uniform(simd.NewDivisor(b[0]), out.Words, a)
		return nil
	}
	for i := range out.Words {
		out.Words[i] = d.scalar(a[i], b[i])
	}
	return nil
}

func radixShape(_ []value.Type, radixes int) (wires, results []value.Type, err error) {
	if radixes == 0 {
		return nil, nil, errors.New("there must be at least one radix")
	}
	wires = []value.Type{value.U64}
	return wires, slices.Repeat(wires, radixes), nil
}

func mixedRadix(c *fn.Call) (fn.Body, error) {
	var radixes []simd.Divisor
	for i, radix := range c.Consts {
		if radix.Word != 0 {
			radixes = append(radixes, simd.NewDivisor(radix.Word))
		} else if i != len(c.Consts)-1 {
			return fn.Body{}, errors.New("only the last radix may be 0, as it takes all that is left")
		}
	}
	last, open := len(c.Consts)-1, len(radixes) < len(c.Consts)
	body := fn.General(func(r *fn.Row) error {
		rest := r.Word(0)
		for i, radix := range radixes {
			r.SetWord(i, radix.Mod(rest))
			rest = radix.Div(rest)
		}
		if open {
			r.SetWord(last, rest)
		}
		return nil
	})
	body.NewColumns = func() fn.Columns {
		return func(out, in []*value.Column) error {
			rest := out[last].Words
			copy(rest, in[0].Words)
			for i, radix := range radixes {
				if radix.ModAll(out[i].Words, rest); i < last {
					radix.DivAll(rest, rest)
				}
			}
			return nil
		}
	}
	return body, nil
}
