// Package draws holds the functions that draw from a distribution by an exact method, with no table. Their parameters
// are wires, so they may differ from row to row.
//
// Every product that meets a sum is rounded by a conversion, so that all CPUs give the same bits.
package draws

import (
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Exact draws", Decls: fn.Added([]fn.Decl{
		{
			Name: "lognormal", Sig: "(input: u64, mu: f64, sigma: f64) -> f64", Body: tuned(fn.Try3(lognormal), (*streams).lognormal),
			Doc: "Draws a number whose logarithm is normal with mean mu and deviation sigma, so that its median is exp(mu).",
		},
		{
			Name: "poisson", Sig: "(input: u64, mean: f64) -> u64", Body: tuned(fn.Try2(poisson), (*streams).poisson),
			Doc: "Draws a count of independent events, for a mean from 0 to 1e18.",
		},
		{
			Name: "binomial", Sig: "(input: u64, trials: u64, p: f64) -> u64", Body: fn.Try3(binomial),
			Doc: "Draws the number of successes among trials that each succeed with chance p.",
		},
		{
			Name: "gamma", Sig: "(input: u64, shape: f64, scale: f64 = 1) -> f64", Body: tuned(fn.Try3(gamma), (*streams).gamma),
			Doc: "Draws from the gamma distribution, whose mean is shape times scale.",
		},
		{
			Name: "beta", Sig: "(input: u64, a: f64, b: f64) -> f64", Body: tuned(fn.Try3(beta), (*streams).beta),
			Doc: "Draws a fraction from the beta distribution, whose mean is a / (a + b).",
		},
		{
			Name: "random_walk", Sig: "(step: u64, walk: u64 = 0, stddev: f64 = 1) -> f64", Body: fn.Try3(randomWalk),
			Doc: "Gives the place after that many independent normal steps from 0, in time that grows as their logarithm; " +
				"walk numbers the path, so keep it the same along one.",
		},
	})}
}

func aboveZero(name string, x float64) error {
	if x > 0 && value.IsFinite(x) {
		return nil
	}
	return fmt.Errorf("%s must be finite and above 0, not %v", name, x)
}

func notNegative(name string, x float64) error {
	if x >= 0 && value.IsFinite(x) {
		return nil
	}
	return fmt.Errorf("%s must be finite and 0 or more, not %v", name, x)
}

// finite keeps a draw within the floats, as the tabulated distributions do.
func finite(x float64) float64 { return max(min(x, math.MaxFloat64), -math.MaxFloat64) }
