package workload

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

const (
	strongWords = `password|passwd|passphrase|secret|token|authorization|cookie|key|credentials?`
	// weakWords also name counts and switches, as in "pass: 2" and "auth: true".
	weakWords = `pass|pwd|(?:^|[_.-])(?:pw|auth|creds|jwt)`
	// secretTail is what may follow such a word in a name.
	secretTail = `(?:[_-]?(?:\d+|value|hash|b64|base64|hex))?$`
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
	member = regexp.MustCompile(`"([\w.-]+)"\s*:\s*(?:"((?:[^"\\]|\\.)+)"|(-?\d[\d.]*))|(?:^|[?&])([\w.-]+)=([^\s&]+)`)
	// secretSigns suggest that a file which cannot be read has a secret somewhere.
	secretSigns = regexp.MustCompile(`(?i)` + strongWords + `|` + weakWords + `|://[^/\s:@]*:\S+@`)
	leadingKey  = regexp.MustCompile(`^[\s-]*[\w-]+:(?:\s|$)|^\s*`)
	quotedName  = regexp.MustCompile(`'[^']*'`)
	holeText    = regexp.MustCompile(`\{[A-Za-z_][\w.]*!?\}`)
	smallNumber = regexp.MustCompile(`^(?:-?\d{1,3}|(?i:true|false|none))$`)
)

// IsSecretName reports whether a param, a header or a member is named like a secret, as db_pass and X-Api-Key are.
func IsSecretName(name string) bool {
	lower := strings.ToLower(name)
	return strongName.MatchString(name) || weakName.MatchString(name) && !strings.HasSuffix(lower, "bypass") && !strings.HasSuffix(lower, "compass")
}

// isSmallNumber spots a count or a switch, which could hide nothing.
func isSmallNumber(value string) bool { return smallNumber.MatchString(value) }

func isWeakSecret(name, value string) bool {
	return !strongName.MatchString(name) && isSmallNumber(value)
}

// secretMembers gives the start and the end of the value of each member that is named like a secret.
func secretMembers(text string) (places [][2]int) {
	for _, m := range member.FindAllStringSubmatchIndex(text, -1) {
		m = slices.DeleteFunc(m, func(at int) bool { return at < 0 })
		if name := text[m[2]:m[3]]; name != "key" && IsSecretName(name) && !isSmallNumber(text[m[4]:m[5]]) {
			places = append(places, [2]int{m[4], m[5]})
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

// secretsIn gives what is secret in a named value.
func (l *loader) secretsIn(name, value string) []string {
	var found []string
	if IsSecretName(name) && !isWeakSecret(name, value) {
		found = append(found, value)
	}
	_, setting := splitOverride(name)
	for _, d := range l.Declarations {
		if d.Secrets != nil && value != "" && slices.Contains(d.Settings, setting) {
			found = append(found, d.Secrets(setting, value)...)
		}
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
	return slices.DeleteFunc(found, func(secret string) bool { return strings.HasPrefix(secret, envPrefix) })
}

// noteSecrets keeps what is secret in a value that is taken as it is.
func (l *loader) noteSecrets(name, value string) {
	for _, secret := range l.secretsIn(name, value) {
		l.w.secrets.add(secret)
	}
}

// noteTemplateSecrets is for a value whose holes are still to be filled.
func (l *loader) noteTemplateSecrets(name, value string) {
	for _, secret := range l.secretsIn(name, value) {
		if !holeText.MatchString(secret) {
			l.w.secrets.add(secret)
		} else {
			l.noteUnshown(secret)
		}
	}
}

func (l *loader) noteUnshown(secret string) {
	if secret = authScheme.ReplaceAllString(secret, ""); holeText.ReplaceAllString(secret, "") != "" && !strings.Contains(secret, "{{") {
		l.unshown = append(l.unshown, secret)
	}
}

func (l *loader) noteSweptSecret(text string) {
	if !isSmallNumber(text) && !strings.ContainsAny(text, "{(") && !strings.Contains(text, "..") {
		l.w.secrets.add(text)
	}
}

// findSecrets runs before the file is judged, since an error shows a line of it.
func (l *loader) findSecrets(root *yaml.Node) {
	walk(root, func(key, value *yaml.Node) {
		setting := ""
		if slices.Contains(l.allSettings(), key.Value) && !IsSecretName(key.Value) {
			setting = key.Value
		}
		for _, item := range items(value) {
			l.noteTemplateSecrets(setting, item.Value)
		}
		if slices.Contains([]string{"params", "headers", "body", "set"}, key.Value) {
			walk(value, func(name, v *yaml.Node) { l.findMemberSecrets(key.Value, name.Value, v) })
		} else if value.Kind == yaml.MappingNode && !slices.Contains([]string{"capture", "bindings", "result", "ops", "scenarios"}, key.Value) {
			for pair := range slices.Chunk(value.Content, 2) { // The key may be one of those four, misspelt.
				for _, item := range items(pair[1]) {
					if IsSecretName(pair[0].Value) && pair[0].Value != "key" && !isSmallNumber(item.Value) {
						l.noteUnshown(item.Value)
					}
				}
			}
		}
	})
}

func (l *loader) findMemberSecrets(owner, name string, value *yaml.Node) {
	if IsSecretName(name) && !strings.HasPrefix(value.Tag, "!!") && value.Tag != "" { // A password that starts with "!".
		l.w.secrets.add(value.Tag)
	}
	if IsSecretName(name) && isBareHole(value) && owner == "params" {
		l.w.secrets.add(value.Content[0].Value)
	}
	for _, item := range items(value) {
		switch {
		case item.Kind != yaml.ScalarNode || owner == "body" && name == "key":
		case owner == "params":
			l.noteSecrets(name, item.Value)
		case owner == "set" && outline.IsString(item.Value):
			l.noteTemplateSecrets(name, item.Value[1:len(item.Value)-1])
		case owner != "set" || isQuoted(item) || !identifier.MatchString(item.Value): // There, a bare word is a wire.
			l.noteTemplateSecrets(name, item.Value)
		}
	}
}

// hideUnreadLine masks the line of a fault that kept the file from being read, since its secrets cannot be told apart then.
func (l *loader) hideUnreadLine() {
	if !secretSigns.MatchString(l.source) || l.faultOffset == nowhere {
		return
	}
	from := strings.LastIndexByte(l.source[:l.faultOffset], '\n') + 1
	line, _, _ := strings.Cut(l.source[from:], "\n")
	key := leadingKey.FindString(line)
	l.source = l.source[:from] + key + strings.Repeat("*", len(line)-len(key)) + l.source[from+len(line):]
	if strings.Contains(l.fault.Error(), "anchor '") { // A password that starts with "*" is read as an alias.
		l.fault = fmt.Errorf("%s; put a value that starts with '*' in quotes", quotedName.ReplaceAllString(l.fault.Error(), "'"+mask+"'"))
	}
}

// hideSecrets masks the source, whose lines errors show, without moving any offset.
func (l *loader) hideSecrets() {
	for name, value := range l.Overrides {
		l.noteSecrets(name, value)
		if strings.Contains(name, "://") { // It is a URL that has lost its "dsn=".
			l.noteSecrets("", name+"="+value)
		}
	}
	var masks []string
	for _, m := range l.w.secrets.all() {
		l.unshown = append(l.unshown, m.secret)
	}
	slices.SortStableFunc(l.unshown, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range l.unshown {
		for line := range strings.SplitSeq(secret, "\n") {
			for _, written := range writtenForms(strings.TrimSpace(line)) {
				masks = append(masks, written, strings.Repeat("*", len(written)))
			}
		}
	}
	l.w.source = strings.NewReplacer(masks...).Replace(l.source)
	if slices.ContainsFunc(l.w.secrets.all(), func(m secretMask) bool { return len(m.secret) < shortSecret }) {
		l.w.source = wordOfText.ReplaceAllStringFunc(l.w.source, func(word string) string {
			if l.w.secrets.known[word] {
				return strings.Repeat("*", len(word))
			}
			return word
		})
	}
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
