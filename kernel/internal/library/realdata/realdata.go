// Package realdata holds the functions that give names, places and filler text.
//
// The lists are copied from gofakeit and GeoNames rather than imported. gofakeit's data is built at start-up, and a host
// program could change it or require another version, either of which would change the rows.
package realdata

import (
	"embed"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/weighted"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

//go:generate go run -C gen .

//go:embed lists/*.txt
var lists embed.FS

// Family declares the functions.
func Family() fn.Family {
	const sig = "(input: u64) -> str"
	return fn.Family{Name: "Names and places", Decls: []fn.Decl{
		{
			Name: "first_names", Sig: sig, Build: inTurn("female_names"),
			Doc: "Takes in turn 202 first names from gofakeit's mixed list, model-labelled as usually female and not weighted by frequency.",
		},
		{
			Name: "first_names_male", Sig: sig, Build: inTurn("male_names"),
			Doc: "Takes in turn 192 first names from gofakeit's mixed list, model-labelled as usually male and not weighted by frequency.",
		},
		{
			Name: "full_names", Sig: sig, Build: fullNames,
			Doc: "Hashes the input to a name from first_names or first_names_male, a space, and one of gofakeit's 498 last names.",
		},
		{
			Name: "country_codes", Sig: sig, Build: inTurn("country_codes"),
			Doc: "Takes in turn the 249 two-letter country codes of ISO 3166.",
		},
		{
			Name: "country_names", Sig: sig, Build: inTurn("country_names"),
			Doc: "Gives the English name of the country whose code country_codes gives for the same input.",
		},
		{
			Name: "nationalities", Sig: sig, Build: inTurn("nationalities"),
			Doc: "Takes in turn 78 of gofakeit's ethnicities and adjectives, model-labelled as nationalities and unrelated to country_names.",
		},
		{
			Name: "state_codes", Sig: sig, Build: inTurn("state_codes"),
			Doc: "Takes in turn the postal codes of the 50 US states.",
		},
		{
			Name: "hashed_lorem_extract", Sig: "(input: u64, const min_len: u64, const max_len: u64) -> str", Build: loremExtract,
			Doc: "Cuts from min_len to max_len bytes, but no more than 92818, out of a fixed text made of gofakeit's Latin filler words.",
		},
	}}
}

func entries(list string) []string {
	text, _ := lists.ReadFile("lists/" + list + ".txt") // Reading what the build embedded cannot fail.
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
}

func inTurn(list string) func(*fn.Call) (fn.Body, error) {
	return func(*fn.Call) (fn.Body, error) { return weighted.InTurn(entries(list)), nil }
}

func fullNames(*fn.Call) (fn.Body, error) {
	firsts, lasts := [2][]string{entries("female_names"), entries("male_names")}, entries("last_names")
	return fn.Text1(func(dst []byte, x uint64) []byte {
		h := simd.XXH3Word(x)
		names := firsts[h&1]
		dst = append(append(dst, names[h>>1%uint64(len(names))]...), ' ')
		return append(dst, lasts[simd.XXH3Word(h)%uint64(len(lasts))]...)
	}), nil
}
