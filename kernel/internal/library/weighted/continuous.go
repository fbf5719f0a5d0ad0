package weighted

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// tabulate makes the body for a quantile function.
func tabulate(quantile func(p float64) float64) fn.Body {
	q := make(quantiles, intervals+1)
	for i := range q {
		q[i] = quantile(float64(i) / intervals)
	}
	return q.madeFinite().body()
}

// madeFinite replaces each entry that is not finite, as at the end of an unbounded distribution, by the nearest one
// that is, or by 0 if none is.
func (q quantiles) madeFinite() quantiles {
	nearest := 0.0
	if first := slices.IndexFunc(q, value.IsFinite); first >= 0 {
		nearest = q[first]
	}
	for i, x := range q {
		if value.IsFinite(x) {
			nearest = x
		}
		q[i] = nearest
	}
	return q
}

func distUniform(c *fn.Call) (fn.Body, error) {
	low, high := c.F64(0), c.F64(1)
	return tabulate(func(p float64) float64 { return low + float64(p*(high-low)) }), nil
}

func distNormal(c *fn.Call) (fn.Body, error) {
	mean, deviation := c.F64(0), c.F64(1)
	return tabulate(func(p float64) float64 { return mean + float64(deviation*libm.Probit(p)) }), nil
}

func distExponential(c *fn.Call) (fn.Body, error) {
	rate := c.F64(0)
	return tabulate(func(p float64) float64 { return -libm.Log(1-p) / rate }), nil
}

func distPareto(c *fn.Call) (fn.Body, error) {
	scale, shape := c.F64(0), c.F64(1)
	return tabulate(func(p float64) float64 { return scale / libm.Pow(1-p, 1/shape) }), nil
}

func distEmpirical(c *fn.Call) (fn.Body, error) {
	var q quantiles
	for text := range strings.FieldsFuncSeq(c.Str(0), isSeparatorOrSpace) {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) {
			return fn.Body{}, fmt.Errorf("%q is not a number", text)
		}
		q = append(q, x)
	}
	if len(q) < 2 {
		return fn.Body{}, fmt.Errorf("at least two numbers are needed, not %d", len(q))
	}
	slices.Sort(q)
	return q.madeFinite().body(), nil
}
