package workload

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	mask = "***"
	// maxSpelt is the longest secret whose escaped forms are looked for. The pattern grows with it.
	maxSpelt = 8 << 10
)

var (
	wordOfText = regexp.MustCompile(`[\pL\pN_]+`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	// basicCredentials hold a password in Base64, where no mask would find it.
	basicCredentials = regexp.MustCompile(`(?i)(authorization: *basic +)[a-z0-9+/]+=*`)
)

// Redact hides the secrets in a text, also where they have been escaped for a URL, JSON, SQL or markup.
func (w *Workload) Redact(text string) string { return w.secrets.redact(text) }

// Redact is that of the op's workload.
func (op *Op) Redact(text string) string { return op.secrets.redact(text) }

func (s *secrets) redact(text string) string {
	for _, m := range s.all() {
		text = m.hide(text)
	}
	return basicCredentials.ReplaceAllString(text, "${1}"+mask)
}

// HideCoordinate makes Redact hide a value of a sweep's variable, if the variable is named like a secret.
func (w *Workload) HideCoordinate(name, value string) {
	if IsSecretName(name) && !isSmallNumber(value) {
		w.secrets.add(value)
	}
}

// secrets are the texts that must not appear in a log or a report.
type secrets struct {
	mu sync.Mutex
	// masks has the longest first, once pending is empty. It is replaced, and never changed.
	masks   []secretMask
	pending []string
	known   map[string]bool
}

type secretMask struct {
	secret string
	hide   func(text string) string
}

func (s *secrets) add(secret string) {
	secret = authScheme.ReplaceAllString(strings.TrimSpace(secret), "")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{"": true}
	}
	if !s.known[secret] {
		s.known[secret], s.pending = true, append(s.pending, secret)
	}
}

func (s *secrets) all() []secretMask {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending != nil {
		s.masks = slices.Clone(s.masks)
		for _, secret := range s.pending {
			s.masks = append(s.masks, secretMask{secret, maskOf(secret)})
		}
		slices.SortFunc(s.masks, func(a, b secretMask) int {
			return cmp.Or(len(b.secret)-len(a.secret), strings.Compare(a.secret, b.secret))
		})
		s.pending = nil
	}
	return s.masks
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
