// Package weighted holds the functions that draw from a list of choices or from a distribution.
package weighted

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Family declares the functions.
func Family() fn.Family {
	const (
		normal      = "(input: f64, const mean: f64, const stddev: f64) -> f64"
		exponential = "(input: f64, const rate: f64) -> f64"
	)
	return fn.Family{Name: "Choices and distributions", Decls: []fn.Decl{
		{
			Name: "fixed_values_str", Sig: "(input: u64, const values: str...) -> str",
			Doc:   "Takes the values in turn as the input counts up.",
			Build: fixedValues,
		},
		{
			Name: "one_of", Sig: "(input: u64, const values: str...) -> str",
			Doc:   "Hashes the input to choose among equally likely values.",
			Build: oneOf,
		},
		{
			Name: "one_of_weighted", Sig: "(input: u64, const spec: str) -> str",
			Doc:   `Hashes the input to choose among weighted values, written as "ok:80,slow:15,down:5".`,
			Build: oneOfWeighted,
		},
		{
			Name: "weighted_strings", Sig: "(input: u64, const spec: str) -> str",
			Doc:   `Chooses among weighted values, written as "free:80;plus:20", by an input that is already hashed.`,
			Build: weightedStrings,
		},
		{
			Name: "weighted_u64", Sig: "(input: u64, const spec: str) -> u64",
			Doc:   `Chooses among weighted integers, written as "1:70;5:30", by an input that is already hashed.`,
			Build: weightedU64,
		},
		{
			Name: "weighted_pick", Sig: "(input: u64, const spec: str) -> u64",
			Doc:   "Is like weighted_u64, but needs every weight above 0.",
			Build: weightedPick,
		},
		{
			Name: "dynamic_weighted_select", Sig: "(selector: u64, weights_spec: str) -> str",
			Doc:   "Is like weighted_strings with a spec that may change as the program runs; an empty spec gives an empty string.",
			Build: dynamicSelect,
		},
		{
			Name: "alias_sample", Sig: "(input: u64, const weights: f64...) -> u64",
			Doc:   "Chooses the position of one of the weights, counting from 0, by an input that is already hashed.",
			Build: aliasSample,
		},
		{
			Name: "histribution", Sig: "(input: u64, const spec: str) -> u64",
			Doc:   `Chooses a position among weights such as "50 30 20", or a label in "200:9 500:1", by an input that is already hashed.`,
			Build: histribution,
		},
		{
			Name: "dist_uniform", Fraction: true, Sig: "(input: f64, const min: f64, const max: f64) -> f64",
			Doc:   "Maps 0..1 evenly onto min..max.",
			Build: distUniform,
		},
		{Name: "dist_normal", Fraction: true, Sig: normal, Build: distNormal, Doc: "Maps 0..1 to a normal distribution."},
		{Name: "icd_normal", Fraction: true, Sig: normal, Build: distNormal, Doc: "Another name for dist_normal."},
		{
			Name: "dist_exponential", Fraction: true, Sig: exponential, Build: distExponential,
			Doc: "Maps 0..1 to an exponential distribution with mean 1/rate.",
		},
		{Name: "icd_exponential", Fraction: true, Sig: exponential, Build: distExponential, Doc: "Another name for dist_exponential."},
		{
			Name: "dist_pareto", Fraction: true, Sig: "(input: f64, const scale: f64, const shape: f64) -> f64",
			Doc:   "Maps 0..1 to a Pareto distribution that starts at scale.",
			Build: distPareto,
		},
		{
			Name: "dist_empirical", Fraction: true, Sig: "(input: f64, const spec: str) -> f64",
			Doc:   `Maps 0..1 to the distribution of observed values such as "1.5 2 2 40", interpolating between them.`,
			Build: distEmpirical,
		},
		{
			Name: "zipf_rank", Sig: "(input: u64, const n: u64, const exponent: f64) -> u64",
			Doc:   "Hashes the input to a rank k from 1 to n, at most 10^12, with a chance in proportion to 1/k^exponent.",
			Build: zipfRank,
		},
		{
			Name: "dist_zipf", Fraction: true, Sig: "(input: f64, const n: u64, const exponent: f64) -> f64",
			Doc:   "Maps 0..1 to a Zipf-distributed rank from 1 to n, as a float that may lie between two ranks; zipf_rank gives whole ones.",
			Build: distZipf,
		},
	}}
}
