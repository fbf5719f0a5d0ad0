package secret

import (
	"slices"
	"strings"
)

// MaskSource hides the secrets, and the other texts that are given, in a file's source. Each byte becomes a star, so that no
// offset moves.
func (s *Set) MaskSource(source string, others []string) string {
	hidden, short := slices.Clone(others), map[string]bool{}
	for _, m := range s.all() {
		if hidden = append(hidden, m.secret); len(m.secret) < shortSecret {
			short[m.secret] = true
		}
	}
	slices.SortStableFunc(hidden, func(a, b string) int { return len(b) - len(a) })
	var masks []string
	for _, secret := range hidden {
		for line := range strings.SplitSeq(secret, "\n") {
			for _, written := range writtenForms(strings.TrimSpace(line)) {
				masks = append(masks, written, strings.Repeat("*", len(written)))
			}
		}
	}
	if source = strings.NewReplacer(masks...).Replace(source); len(short) == 0 {
		return source
	}
	return wordOfText.ReplaceAllStringFunc(source, func(word string) string {
		if short[word] {
			return strings.Repeat("*", len(word))
		}
		return word
	})
}

// writtenForms gives the ways in which a file may spell a secret: escaped for a DSN, and then for YAML's quotes.
func writtenForms(secret string) []string {
	if len(secret) < shortSecret {
		return nil
	}
	var forms []string
	for _, text := range []string{strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(secret), strings.ReplaceAll(secret, " ", `\ `), secret} {
		forms = append(forms, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text), strings.ReplaceAll(text, "'", "''"), text)
	}
	return forms
}
