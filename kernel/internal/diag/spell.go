package diag

import (
	"strings"

	"github.com/hbollon/go-edlib"
)

// Suggest gives "did you mean 'x'?" for the candidate nearest to name, or "" if none is near. Case is ignored, and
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
		return ""
	}
	return "did you mean '" + best + "'?"
}
