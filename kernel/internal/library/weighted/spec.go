package weighted

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// choices are values with their weights.
type choices struct {
	values  []string
	weights []float64
	total   float64
}

// parseChoices reads "value:weight" pairs separated by commas or semicolons.
func parseChoices(spec string) (choices, error) {
	var c choices
	for pair := range strings.FieldsFuncSeq(spec, func(r rune) bool { return r == ',' || r == ';' }) {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		text, number, ok := strings.Cut(pair, ":")
		if !ok {
			return c, fmt.Errorf("%q has no weight: write value:weight", pair)
		}
		weight, err := strconv.ParseFloat(number, 64)
		if err != nil || math.IsNaN(weight) || math.IsInf(weight, 0) {
			return c, fmt.Errorf("the weight %q of %q is not a finite number", number, text)
		}
		c.values, c.weights, c.total = append(c.values, text), append(c.weights, weight), c.total+weight
	}
	switch {
	case len(c.values) == 0:
		return c, errors.New("the spec has no value:weight pair")
	case c.total <= 0 || math.IsInf(c.total, 0):
		return c, fmt.Errorf("the weights add up to %v, and need a finite sum above 0", c.total)
	}
	return c, nil
}

// lastWhere finds the largest x up to top for which holds is true. It must be true of 0, and stay false once it is.
// It turns a comparison of floats into an integer limit that decides every input the same way.
func lastWhere(top uint64, holds func(x uint64) bool) uint64 {
	var last uint64
	for bit := uint64(1) << 63; bit > 0; bit >>= 1 {
		if next := last | bit; next <= top && holds(next) {
			last = next
		}
	}
	return last
}
