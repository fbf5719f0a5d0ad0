package diag

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Suggest gives "did you mean 'x'?" for the candidate nearest to name, or else for one that starts with it as
// a word, as round_to_u64 does with round; or "" if there is none. Case is ignored, and
// two swapped letters count as one slip. The answer does not depend on the order of the candidates.
func Suggest(name string, candidates []string) string {
	const longest = 128 // comparing takes quadratic time
	if len(name) > longest {
		return ""
	}
	lower := strings.ToLower(name)
	best, reach := "", min((len(name)+1)/3, 3)
	for _, c := range candidates {
		if c == name || max(len(c)-len(name), len(name)-len(c)) > reach {
			continue
		}
		d := edlib.OSADamerauLevenshteinDistance(lower, strings.ToLower(c))
		if d < reach || d == reach && (best == "" || c < best) {
			best, reach = c, d
		}
	}
	if best == "" {
		best = longer(lower, candidates)
	}
	if best == "" {
		return ""
	}
	return "did you mean '" + best + "'?"
}

func longer(word string, candidates []string) (best string) {
	for _, c := range candidates {
		if word != "" && strings.HasPrefix(c, word+"_") && (best == "" || c < best) {
			best = c
		}
	}
	return best
}
