// Package weighted holds the functions that draw from a list of choices or from a distribution.
package weighted

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Family declares the functions.
func Family() fn.Family {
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
			Name: "dist_zipf", Sig: "(input: f64, const n: u64, const exponent: f64) -> f64",
			Doc:   "Maps 0..1 to a Zipf-distributed rank up to n, interpolating between 1001 quantiles, so it may be fractional.",
			Build: zipf,
		},
	}}
}
