package weighted

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// leastShare is the least fraction above 0 that unit_interval gives, and greatestShare the last float below 1.
	// They stand for 0 and 1 where a distribution has no end.
	leastShare    = 0x1p-64
	greatestShare = 1 - 0x1p-53
)

func tabulate(quantile func(p float64) float64) quantiles {
	q := make(quantiles, intervals+1)
	for i := range q {
		q[i] = quantile(float64(i) / intervals)
	}
	return q
}

// unbounded makes the body for a rising quantile function, with tail as its form for the two ends.
func unbounded(quantile, tail func(p float64) float64) (fn.Body, error) {
	q := tabulate(quantile)
	if !value.IsFinite(q[1]) || !value.IsFinite(q[intervals-1]) {
		return fn.Body{}, errors.New("the values would be too large for an f64")
	}
	q[0], q[intervals] = max(tail(0), -math.MaxFloat64), min(tail(greatestShare), math.MaxFloat64)
	return q.body(func(p float64) float64 { return tail(min(p, greatestShare)) }), nil
}

func checkAboveZero(name string, x float64) error {
	if x <= 0 || !value.IsFinite(x) {
		return fmt.Errorf("the %s must be finite and above 0, not %v", name, x)
	}
	return nil
}

func distUniform(c *fn.Call) (fn.Body, error) {
	low, high := c.F64(0), c.F64(1)
	span, err := floats.Span(low, high)
	if err != nil {
		return fn.Body{}, err
	}
	q := tabulate(func(p float64) float64 { return low + float64(p*span) })
	return (&distribution{table: q, low: min(low, high), high: max(low, high)}).body(), nil
}

func distNormal(c *fn.Call) (fn.Body, error) {
	mean, deviation := c.F64(0), c.F64(1)
	if !value.IsFinite(mean) || !value.IsFinite(deviation) || deviation < 0 {
		return fn.Body{}, fmt.Errorf("the mean must be finite, and the stddev finite and 0 or more, not %v and %v", mean, deviation)
	}
	quantile := func(p float64) float64 { return mean + float64(deviation*libm.Probit(max(p, leastShare))) }
	return unbounded(quantile, quantile)
}

func distExponential(c *fn.Call) (fn.Body, error) {
	rate := c.F64(0)
	if err := checkAboveZero("rate", rate); err != nil {
		return fn.Body{}, err
	}
	// The table rounds 1-p, as Polydat's does. The tails keep all the digits of a small p.
	return unbounded(
		func(p float64) float64 { return -libm.Log(1-p) / rate },
		func(p float64) float64 { return math.Abs(libm.Log1p(-p)) / rate })
}

func distPareto(c *fn.Call) (fn.Body, error) {
	scale, shape := c.F64(0), c.F64(1)
	if err := cmp.Or(checkAboveZero("scale", scale), checkAboveZero("shape", shape)); err != nil {
		return fn.Body{}, err
	}
	quantile := func(p float64) float64 { return scale / libm.Pow(1-p, 1/shape) }
	return unbounded(quantile, quantile)
}

func distEmpirical(c *fn.Call) (fn.Body, error) {
	var q quantiles
	for text := range strings.FieldsFuncSeq(c.Str(0), isSeparatorOrSpace) {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || !value.IsFinite(x) {
			return fn.Body{}, fmt.Errorf("%q is not a finite number", text)
		}
		q = append(q, x)
	}
	if len(q) < 2 {
		return fn.Body{}, fmt.Errorf("at least two numbers are needed, not %d", len(q))
	}
	slices.Sort(q)
	return q.body(nil), nil
}
