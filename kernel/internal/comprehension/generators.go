package comprehension

import (
	"errors"
	"math"
	"math/bits"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// series is a generator of numbers. Its integer parameter, if it has one, is the last, and is at most limit.
type series struct {
	params string
	typ    value.Type
	limit  uint64
	make   func(a, b, c float64, n uint64) (sequence, error)
}

var allSeries = map[string]series{
	"fib":             {"n", value.U64, 93, func(_, _, _ float64, n uint64) (sequence, error) { return fib(n, math.MaxUint64), nil }},
	"fib_until":       {"max", value.U64, math.MaxUint64, func(_, _, _ float64, n uint64) (sequence, error) { return fib(93, n), nil }},
	"pow2":            {"n", value.U64, 64, func(_, _, _ float64, n uint64) (sequence, error) { return pow2(n), nil }},
	"pow2_until":      {"max", value.U64, math.MaxUint64, pow2Until},
	"binomial":        {"n", value.U64, 67, binomial},
	"geometric":       {"start, factor, n", value.F64, order.MaxListed, geometric},
	"geometric_until": {"start, factor, max", value.F64, 0, geometricUntil},
	"linear_starts":   {"start, end, n", value.F64, math.MaxUint64, linearStarts},
	"linear_steps":    {"start, end, n", value.F64, math.MaxUint64, linearSteps},
	"log_steps":       {"start, end, n", value.F64, math.MaxUint64, logSteps},
}

func (c *compiler) arity(f syntax.Fragment, name, params string, args []syntax.Fragment) {
	if len(args) != strings.Count(params, ",")+1 {
		c.fail(f.Errorf("expected %s(%s), but found %d arguments", name, params, len(args)))
	}
}

// generator compiles a call, if it is one of a generator.
func (c *compiler) generator(f syntax.Fragment, name string, args []syntax.Fragment) (source, bool) {
	if name == "all" {
		c.arity(f, name, "cursor", args)
		extent, ok := c.lookup(syntax.Name{Pos: args[0].Pos, Text: args[0].Text + "__extent"})
		if !ok {
			c.fail(args[0].Errorf("no cursor is named '%s'", args[0].Text))
		}
		b := bounds{lo: constant(value.OfU64(0)), hi: extent, step: constant(value.OfU64(1))}
		return source{typ: value.U64, open: b.integers}, true
	}
	g, ok := allSeries[name]
	if !ok {
		return c.combinator(f, name, args)
	}
	c.arity(f, name, g.params, args)
	operands := make([]operand, len(args))
	for i, arg := range args {
		operands[i] = c.numeric(arg)
	}
	return source{typ: g.typ, open: func(r *run) (sequence, error) {
		numbers, err := numbersOf(r, operands)
		if err != nil {
			return sequence{}, unlessNone(err)
		}
		var x [3]float64
		for i, v := range numbers {
			x[i] = float(v)
		}
		var n uint64
		if g.limit > 0 {
			if n, err = natural(numbers[len(numbers)-1], g.limit); err != nil {
				return sequence{}, err
			}
		}
		return g.make(x[0], x[1], x[2], n)
	}}, true
}

// unlessNone makes a source empty, and not wrong, when it reads None.
func unlessNone(err error) error {
	if errors.Is(err, errNone) {
		return nil
	}
	return err
}

func fib(n, largest uint64) sequence {
	var list []value.Value
	for a, b := uint64(1), uint64(1); uint64(len(list)) < n && a <= largest; a, b = b, a+b {
		list = append(list, value.OfU64(a))
	}
	return listOf(list...)
}

func pow2(n uint64) sequence {
	return sequence{size: n, rule: func(i uint64) value.Value { return value.OfU64(1 << i) }}
}

func pow2Until(_, _, _ float64, largest uint64) (sequence, error) {
	return pow2(uint64(bits.Len64(largest))), nil
}

func binomial(_, _, _ float64, n uint64) (sequence, error) {
	row := make([]value.Value, n+1)
	for i := range row {
		row[i] = value.OfU64(1)
		for j := i - 1; j > 0; j-- {
			row[j].Word += row[j-1].Word
		}
	}
	return listOf(row...), nil
}

func reals(n uint64, at func(i uint64) float64) sequence {
	return sequence{size: n, rule: func(i uint64) value.Value { return value.OfF64(at(i)) }}
}

// geometric multiplies step by step, since a power would round differently.
func geometric(start, factor, _ float64, n uint64) (sequence, error) {
	if !(factor > 0) || math.IsInf(factor, 0) {
		return sequence{}, errors.New("the factor must be finite and above 0")
	}
	terms := make([]float64, n)
	for i := range terms {
		terms[i], start = start, start*factor
	}
	return reals(n, func(i uint64) float64 { return terms[i] }), nil
}

func geometricUntil(start, factor, largest float64, _ uint64) (sequence, error) {
	if !(factor > 1) || math.IsInf(factor, 0) {
		return sequence{}, errors.New("the factor must be finite and above 1")
	}
	var n uint64
	for x := start; x > 0 && x <= largest; x *= factor {
		if n++; n > order.MaxListed {
			return sequence{}, errListed
		}
	}
	return geometric(start, factor, 0, n)
}

func linearStarts(start, end, _ float64, n uint64) (sequence, error) {
	step := (end - start) / float64(n)
	return reals(n, func(i uint64) float64 { return start + float64(step*float64(i)) }), nil
}

// between has exact ends, and what inner gives for the positions between them.
func between(start, end float64, n uint64, inner func(i float64) float64) sequence {
	return reals(n, func(i uint64) float64 {
		switch i {
		case 0:
			return start
		case n - 1:
			return end
		}
		return inner(float64(i))
	})
}

func linearSteps(start, end, _ float64, n uint64) (sequence, error) {
	step := (end - start) / float64(n-1)
	return between(start, end, n, func(i float64) float64 { return start + float64(step*i) }), nil
}

func logSteps(start, end, _ float64, n uint64) (sequence, error) {
	if !(start > 0 && end > 0) {
		return sequence{}, errors.New("the ends must be above 0")
	}
	first := libm.Log(start)
	step := (libm.Log(end) - first) / float64(n-1)
	return between(start, end, n, func(i float64) float64 { return libm.Exp(first + float64(step*i)) }), nil
}
