package weighted

import (
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func fixedValues(c *fn.Call) (fn.Body, error) { return uniform(c, false) }

func oneOf(c *fn.Call) (fn.Body, error) { return uniform(c, true) }

func uniform(c *fn.Call, hashed bool) (fn.Body, error) {
	if len(c.Consts) == 0 {
		return fn.Body{}, errors.New("at least one value is needed")
	}
	values := make([]string, len(c.Consts))
	for i := range values {
		values[i] = c.Str(i)
	}
	return pickEvenly(values, hashed), nil
}

// InTurn makes the body that takes one or more values in turn as its input counts up.
func InTurn(values []string) fn.Body { return pickEvenly(values, false) }

// pickEvenly picks the value whose index is the input, or its hash, modulo their number.
func pickEvenly(values []string, hashed bool) fn.Body {
	count, dict := simd.NewDivisor(uint64(len(values))), value.NewDictionary(values)
	return fn.Pick(values, func(x uint64) int {
		if hashed {
			x = simd.HashWord(x)
		}
		return int(count.Mod(x))
	}).Tuned(func(out *value.Column, in []*value.Column) error {
		words, inputs, spans := out.Words, in[0].Words, dict.Spans
		if hashed {
			simd.Hash(words, inputs)
			inputs = words
		}
		count.ModAll(words, inputs)
		for i, index := range words {
			words[i] = spans[index]
		}
		out.Bytes = dict.Bytes
		return nil
	})
}
