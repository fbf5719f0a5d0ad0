package weighted

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// choices are values with their weights.
type choices struct {
	values  []string
	weights []float64
	total   float64
}

var errNoChoices = errors.New("the spec has no value:weight pair")

func isSeparator(r rune) bool { return r == ',' || r == ';' }

func isSeparatorOrSpace(r rune) bool { return isSeparator(r) || unicode.IsSpace(r) }

// parseChoices reads "value:weight" pairs separated by commas or semicolons.
func parseChoices(spec string) (choices, error) {
	return parsePairs(strings.FieldsFunc(spec, isSeparator))
}

func parsePairs(pairs []string) (choices, error) {
	var c choices
	for _, pair := range pairs {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		text, number, ok := strings.Cut(pair, ":")
		if !ok {
			return c, fmt.Errorf("%q has no weight: write value:weight", pair)
		}
		weight, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || !isWeight(weight) {
			return c, fmt.Errorf("the weight %q of %q is not a finite number of 0 or more", number, text)
		}
		c.values, c.weights, c.total = append(c.values, text), append(c.weights, weight), c.total+weight
	}
	if len(c.values) == 0 {
		return c, errNoChoices
	}
	return c, c.checkTotal()
}

func isWeight(x float64) bool { return x >= 0 && value.IsFinite(x) }

func (c choices) checkTotal() error {
	if !value.IsFinite(float64(len(c.weights))/c.total) || !value.IsFinite(c.total) {
		return fmt.Errorf("the weights add up to %v, and need a finite sum above 0", c.total)
	}
	return nil
}

func (c choices) checkPositive() error {
	for i, weight := range c.weights {
		if weight <= 0 {
			return fmt.Errorf("the weight of %q is %v, and must be above 0", c.values[i], weight)
		}
	}
	return nil
}

// positions numbers the choices from 0.
func (c choices) positions() []uint64 {
	positions := make([]uint64, len(c.weights))
	for i := range positions {
		positions[i] = uint64(i)
	}
	return positions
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
