package workload

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	mask = "***"
	// maxSpelt is the longest secret whose escaped forms are looked for. The pattern grows with it.
	maxSpelt = 8 << 10
)

var wordOfText = regexp.MustCompile(`[\pL\pN_]+`)

// Redact hides the secrets in a text, also where they have been escaped for a URL, JSON, SQL or markup.
func (w *Workload) Redact(text string) string {
	for _, hide := range w.masks {
		text = hide(text)
	}
	return text
}

// RedactError hides the secrets in an error's text. The errors that it wraps are left as they are. Nil stays nil.
func (w *Workload) RedactError(err error) error {
	if err == nil {
		return nil
	}
	return redacted{err, w}
}

type redacted struct {
	error
	workload *Workload
}

func (r redacted) Error() string { return r.workload.Redact(r.error.Error()) }
func (r redacted) Unwrap() error { return r.error }

func maskOf(secret string) func(string) string {
	if len(secret) < shortSecret && wordOfText.FindString(secret) == secret {
		return func(text string) string {
			return wordOfText.ReplaceAllStringFunc(text, func(word string) string {
				if word == secret {
					return mask
				}
				return word
			})
		}
	}
	if len(secret) > maxSpelt {
		return func(text string) string { return strings.ReplaceAll(text, secret, mask) }
	}
	var pattern strings.Builder
	for rest := secret; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		pattern.WriteString(spellings(r, rest[:size]))
		rest = rest[size:]
	}
	spelt := regexp.MustCompile(pattern.String())
	return func(text string) string { return spelt.ReplaceAllLiteralString(text, mask) }
}

// spellings is a pattern for a character as it stands, or as any of the drivers' encodings may write it.
func spellings(r rune, bytes string) string {
	if 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' {
		return bytes
	}
	var percent, unicode string
	for _, b := range []byte(bytes) {
		percent += fmt.Sprintf("%%%02x", b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		unicode += fmt.Sprintf(`\\+u%04x`, unit)
	}
	plain := regexp.QuoteMeta(string(r))
	own := map[rune]string{
		'\'': `|'+`, '"': `|"+`, ' ': `|\+`, '&': "|&amp;", '<': "|&lt;", '>': "|&gt;",
		'\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`, '\b': `|\\+b`, '\f': `|\\+f`,
	}[r]
	return fmt.Sprintf(`(?:(?i:%s|%s)|&#%d;%s|\\*%s)`, percent, unicode, r, own, plain)
}
