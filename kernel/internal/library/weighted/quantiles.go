package weighted

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// intervals is the number of steps in the table of a named distribution.
const intervals = 1000

// quantiles are a distribution's values at two or more evenly spaced probabilities from 0 to 1.
type quantiles []float64

// quantileSize is what an entry counts for. It is more than its 8 bytes, since computing one is slow.
const quantileSize = 64

func between(from, to, fraction float64) float64 {
	return float64(from*(1-fraction)) + float64(to*fraction)
}

// distribution maps a probability to a value by interpolating in a table.
type distribution struct {
	table quantiles
	// low and high bound the values, as rounding can carry an interpolation past them.
	low, high float64
	// tail, if set, is the quantile function itself. It serves the first and the last step of the table, where a
	// straight line is far from the law.
	tail func(p float64) float64
}

// body makes the body for a rising table, whose ends are the bounds. Tail may be nil.
func (q quantiles) body(tail func(p float64) float64) fn.Body {
	return (&distribution{table: q, low: q[0], high: q[len(q)-1], tail: tail}).body()
}

func (d *distribution) body() fn.Body {
	return fn.Map1(d.at).Tuned(d.atAll).Sized(quantileSize * len(d.table))
}

// at gives the value at probability p, limited to 0..1.
func (d *distribution) at(p float64) float64 {
	switch {
	case p > 1:
		p = 1
	case p < 0:
		p = 0
	case math.IsNaN(p):
		return p
	}
	q, last := d.table, len(d.table)-1
	switch position := float64(p * float64(last)); {
	case d.tail != nil && position < 1:
		return within(d.tail(p), q[0], q[1])
	case d.tail != nil && position > float64(last-1):
		return within(d.tail(p), q[last-1], q[last])
	default:
		i := min(int(position), last-1)
		return within(between(q[i], q[i+1], position-float64(i)), d.low, d.high)
	}
}

// within is quicker than the built-in min and max, which must order the two zeros.
func within(x, low, high float64) float64 {
	switch {
	case x < low:
		return low
	case x > high:
		return high
	default:
		return x
	}
}

func (d *distribution) atAll(out *value.Column, in []*value.Column) error {
	const one = 0x3FF << 52 // Smaller words are the floats from 0 up to 1.
	last, first := len(d.table)-1, int(value.Bit(d.tail != nil))
	// One test of an index finds the rows that lie in a tail, and spares the checks of both slices.
	from := d.table[first : last-first]
	to := d.table[first+1:][:len(from)]
	words, steps, low, high := out.Words, float64(last), d.low, d.high
	for i, w := range in[0].Words[:len(words)] {
		position := float64(math.Float64frombits(w) * steps)
		step := int(position)
		if j := uint(step - first); w < one && j < uint(len(from)) {
			if x := between(from[j], to[j], position-float64(step)); x >= low && x <= high {
				words[i] = math.Float64bits(x)
				continue
			}
		}
		words[i] = math.Float64bits(d.at(math.Float64frombits(w)))
	}
	return nil
}
