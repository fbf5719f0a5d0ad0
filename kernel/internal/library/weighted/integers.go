package weighted

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

func (t *aliasTable) body() fn.Body { return fn.Map1(t.draw).Tuned(t.drawAll) }

// drawIntegers makes the body that draws among choices whose values are decimal integers.
func drawIntegers(c choices) (fn.Body, error) {
	numbers := make([]uint64, len(c.values))
	for i, text := range c.values {
		number, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimSpace(text), "+"), 10, 64)
		if err != nil {
			return fn.Body{}, fmt.Errorf("the value %q is not a u64", text)
		}
		numbers[i] = number
	}
	return newAliasTable(c, numbers).body(), nil
}

func weightedU64(call *fn.Call) (fn.Body, error) {
	c, err := parseChoices(call.Str(0))
	if err != nil {
		return fn.Body{}, err
	}
	return drawIntegers(c)
}

func weightedPick(call *fn.Call) (fn.Body, error) {
	c, err := parseChoices(call.Str(0))
	if err != nil {
		return fn.Body{}, err
	}
	if err := c.checkPositive(); err != nil {
		return fn.Body{}, err
	}
	return drawIntegers(c)
}

func aliasSample(call *fn.Call) (fn.Body, error) {
	var c choices
	for _, weight := range call.Consts {
		if !isWeight(weight.F64()) {
			return fn.Body{}, fmt.Errorf("the weight %v is not a finite number of 0 or more", weight)
		}
		c.weights, c.total = append(c.weights, weight.F64()), c.total+weight.F64()
	}
	if err := c.checkTotal(); err != nil {
		return fn.Body{}, err
	}
	return newAliasTable(c, c.positions()).body(), nil
}

func histribution(call *fn.Call) (fn.Body, error) {
	spec := call.Str(0)
	pieces := strings.FieldsFunc(spec, isSeparatorOrSpace)
	if !strings.Contains(spec, ":") {
		for i, piece := range pieces {
			pieces[i] = strconv.Itoa(i) + ":" + piece
		}
	}
	c, err := parsePairs(pieces)
	if err != nil {
		return fn.Body{}, err
	}
	return drawIntegers(c)
}
