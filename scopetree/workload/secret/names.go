package secret

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	strongWords = `password|passwd|passphrase|secret|token|authorization|cookie|key|credentials?`
	// weakWords also name counts and switches, as in "pass: 2" and "auth: true".
	weakWords = `pass|pwd|(?:^|[_.-])(?:pw|auth|creds|jwt)`
	// secretTail is what may follow such a word in a name.
	secretTail = `(?:[_-]?(?:\d+|value|hash|b64|base64|hex|confirm(?:ation)?))?$`
	// shortSecret is the length below which a secret is hidden only as a whole word, lest it garble every message.
	shortSecret = 4
)

var (
	strongName = regexp.MustCompile(`(?i)(?:` + strongWords + `)` + secretTail)
	weakName   = regexp.MustCompile(`(?i)(?:` + weakWords + `)` + secretTail)
	// secretPlaces finds passwords in URLs, in DSNs and queries, and in headers written as lines.
	secretPlaces = regexp.MustCompile(`(?im)://[^/\s:@]*:([^\s/]+)@` +
		`|password\s*=\s*'((?:[^'\\\n]|\\.)+)'` +
		`|(?:password|passwd|pwd|secret|token|api[_-]?key)=([^\s&"',]+)` +
		`|^[ \t]*(?:authorization|cookie|x-[\w-]*(?:key|token|secret)):[ \t]*(\S.*)`)
	// member finds the name and the value of a member of JSON text, or of a form or a query.
	member = regexp.MustCompile(`"([\w.-]+)"\s*:\s*(?:"((?:[^"\\]|\\.)+)"|(-?\d[\d.]*))|(?:^|[?&])([\w.%\[\]-]+)=([^\s&]+)`)
	// secretSigns suggest that a file which cannot be read has a secret somewhere.
	secretSigns = regexp.MustCompile(`(?i)` + strongWords + `|` + weakWords + `|://[^/\s:@]*:\S+@`)
	// bracketed finds the last part of a form's field such as user[password].
	bracketed   = regexp.MustCompile(`(?i).(?:\[|%5B)([\w.-]+)(?:\]|%5D)$`)
	smallNumber = regexp.MustCompile(`^(?:-?\d{1,3}|(?i:true|false|none))$`)
)

// IsName reports whether a param, a header or a member is named like a secret, as db_pass and X-Api-Key are.
func IsName(name string) bool {
	if m := bracketed.FindStringSubmatch(name); m != nil {
		return m[1] != "key" && IsName(m[1])
	}
	lower := strings.ToLower(name)
	return strongName.MatchString(name) || weakName.MatchString(name) && !strings.HasSuffix(lower, "bypass") && !strings.HasSuffix(lower, "compass")
}

// IsTrivial spots a count or a switch, which could hide nothing.
func IsTrivial(value string) bool { return smallNumber.MatchString(value) }

// Is reports whether a value is secret because of its name. "pass: 2" is not, though "password: 2" is.
func Is(name, value string) bool {
	return IsName(name) && (strongName.MatchString(name) || !IsTrivial(value))
}

// secretMembers gives the start and the end of the value of each member that is named like a secret.
func secretMembers(text string) [][2]int { return membersWithin(text, 0) }

func membersWithin(text string, depth int) (places [][2]int) {
	const maxDepth = 3
	for _, m := range member.FindAllStringSubmatchIndex(text, -1) {
		m = slices.DeleteFunc(m, func(at int) bool { return at < 0 })
		if name := text[m[2]:m[3]]; name != "key" && IsName(name) && !IsTrivial(text[m[4]:m[5]]) {
			places = append(places, [2]int{m[4], m[5]})
		} else if text[m[4]-1] == '=' && depth < maxDepth { // A field of a form may hold JSON, or a URL.
			for _, inner := range membersWithin(text[m[4]:m[5]], depth+1) {
				places = append(places, [2]int{m[4] + inner[0], m[4] + inner[1]})
			}
		}
	}
	return places
}

// HideMembers masks the members of a JSON text, a form or a query that are named like secrets, whatever filled them.
func HideMembers(text string) string {
	var out strings.Builder
	at := 0
	for _, place := range secretMembers(text) {
		out.WriteString(text[at:place[0]] + mask)
		at = place[1]
	}
	return out.String() + text[at:]
}

// Find gives what is secret in a named value.
func Find(name, value string) []string {
	var found []string
	if Is(name, value) {
		found = append(found, value)
	}
	for _, place := range secretMembers(value) {
		if secret := value[place[0]:place[1]]; value[place[0]-1] != '=' { // Outside a request, "a_key=b" may be SQL.
			found = append(found, secret)
		}
	}
	for _, match := range secretPlaces.FindAllStringSubmatch(value, -1) {
		secret := strings.Join(match[1:], "")
		if found = append(found, secret); strings.Contains(secret, "%") {
			plain, _ := url.PathUnescape(secret) // It is empty if this is no escape.
			found = append(found, plain)
		}
	}
	return found
}

// MayBeIn reports whether a text that cannot be taken apart shows any sign of a secret.
func MayBeIn(text string) bool { return secretSigns.MatchString(text) }
