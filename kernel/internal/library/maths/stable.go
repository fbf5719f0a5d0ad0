package maths

import (
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func stability() fn.Decl {
	return fn.Decl{
		Name: "is_stable", Sig: "(samples: vec_f64, const margin: f64, const min_samples: u64) -> (f64, u64)",
		Build: isStable,
		Doc: "Gives the median, and 1 if there are enough samples and their standard deviation is at most margin " +
			"times the median's size (taken as at least 1); no samples give 0 and 0.",
	}
}

func isStable(c *fn.Call) (fn.Body, error) {
	margin, needed := c.F64(0), c.U64(1)
	return fn.General(func(r *fn.Row) error {
		middle, stable := 0.0, false
		if samples := value.Lanes[float64](r.Arg(0).Span); len(samples) > 0 {
			middle = median(samples)
			stable = uint64(len(samples)) >= needed && deviation(samples) <= margin*max(math.Abs(middle), 1)
		}
		r.SetWord(0, math.Float64bits(middle))
		r.SetWord(1, value.Bit(stable))
		return nil
	}), nil
}

func median(samples []float64) float64 {
	sorted, half := slices.Clone(samples), len(samples)/2
	slices.Sort(sorted)
	if len(sorted)%2 == 1 {
		return sorted[half]
	}
	return float64((sorted[half-1] + sorted[half]) / 2)
}

// deviation is the standard deviation of a whole population.
func deviation(samples []float64) float64 {
	var sum, squares float64
	for _, x := range samples {
		sum += x
	}
	count := float64(len(samples))
	mean := sum / count
	for _, x := range samples {
		squares += float64((x - mean) * (x - mean))
	}
	return math.Sqrt(squares / count)
}
