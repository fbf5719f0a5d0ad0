// Package secret is public only because package actors and the drivers need it. It tells which values are secrets, and
// hides them in the texts that a run shows.
package secret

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

// Follow hides whatever the function gives when a text is redacted. It must be called before the secrets are shared.
func (s *Set) Follow(current func() string) { s.followed = append(s.followed, current) }

// Redact hides the secrets in a text, also where they have been escaped for a URL, JSON, SQL or markup.
func (s *Set) Redact(text string) string {
	if s != nil {
		for _, current := range s.followed {
			s.Add(current())
		}
	}
	masks := s.all()
	for _, m := range masks {
		text = m.hide(text)
	}
	for _, m := range masks { // Only now, or the start of one secret could break up a whole other.
		text = hideCutOff(text, m.secret)
	}
	return basicCredentials.ReplaceAllString(text, "${1}"+mask)
}

// Set has the texts that must not appear in a log or a report. It is safe for concurrent use, and a nil Set is empty.
type Set struct {
	// OnAdd, if set, is told of each secret as it is added.
	OnAdd func(secret string)

	mu sync.Mutex
	// masks has the longest first, once pending is empty. It is replaced, and never changed.
	masks   []secretMask
	pending []string
	known   map[string]bool
	// followed read the secrets that may change.
	followed []func() string
}

type secretMask struct {
	secret string
	hide   func(text string) string
}

// TrimScheme drops a word such as "Bearer" from the start of a secret, since the rest may be shown without it.
func TrimScheme(secret string) string { return authScheme.ReplaceAllString(secret, "") }

// Add makes a text secret.
func (s *Set) Add(secret string) {
	secret = TrimScheme(strings.TrimSpace(secret))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{"": true}
	}
	if !s.known[secret] {
		s.known[secret], s.pending = true, append(s.pending, secret)
		if s.OnAdd != nil { // It runs under the lock, so that no other fiber shows the secret before it is known.
			s.OnAdd(secret)
		}
	}
}

func (s *Set) all() []secretMask {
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

// hideCutOff hides the start of a secret that a message has cut short, as servers do when they quote a statement. Only dots
// are sure to mark a cut, so before a quote or the end of the text a longer start is needed.
func hideCutOff(text, secret string) string {
	const beforeDots, beforeQuote = 4, 12
	if len(secret) <= beforeDots {
		return text
	}
	var out strings.Builder
	for {
		at := strings.Index(text, secret[:beforeDots])
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		n := beforeDots
		for n < min(len(text), len(secret)) && text[n] == secret[n] && !strings.HasPrefix(text[n:], "...") {
			n++
		}
		rest := text[n:]
		if strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…") || n >= beforeQuote && (rest == "" || strings.ContainsAny(rest[:1], "'\"`")) {
			out.WriteString(mask)
		} else {
			out.WriteString(text[:n])
		}
		text = rest
	}
}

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
