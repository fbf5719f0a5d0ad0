package workload

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	secretWords = `password|passwd|passphrase|secret|token|authorization|cookie|key`
	// shortSecret is the length below which a secret is hidden only as a whole word, lest it garble every message.
	shortSecret = 4
)

var (
	secretName = regexp.MustCompile(`(?i)(` + secretWords + `)$`)
	// secretPlaces finds passwords in URLs, in DSNs and queries, and in headers written as lines.
	secretPlaces = regexp.MustCompile(`(?im)://[^/\s:@]*:([^\s/]+)@` +
		`|password\s*=\s*'((?:[^'\\\n]|\\.)+)'` +
		`|(?:password|passwd|secret|token|api[_-]?key)=([^\s&"',]+)` +
		`|^[ \t]*(?:authorization|cookie|x-[\w-]*(?:key|token|secret)):[ \t]*(\S.*)`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	holeText   = regexp.MustCompile(`\{[\w.]+!?\}`)
)

// noteSecrets keeps what is secret in a named value.
func (l *loader) noteSecrets(name, value string) {
	if secretName.MatchString(name) {
		l.addSecret(value)
	}
	for _, match := range secretPlaces.FindAllStringSubmatch(value, -1) {
		secret := strings.Join(match[1:], "")
		l.addSecret(secret)
		if plain, err := url.PathUnescape(secret); err == nil {
			l.addSecret(plain)
		}
	}
}

func (l *loader) addSecret(value string) {
	value = authScheme.ReplaceAllString(strings.TrimSpace(value), "")
	if value != "" && !strings.HasPrefix(value, envPrefix) && !holeText.MatchString(value) {
		l.secrets = append(l.secrets, value)
	}
}

// findSecrets runs before the file is judged, since an error shows a line of it.
func (l *loader) findSecrets(root *yaml.Node) {
	walk(root, func(key, value *yaml.Node) {
		if value.Kind == yaml.ScalarNode {
			l.noteSecrets("", value.Value)
		}
		if key.Value == "params" || key.Value == "headers" || key.Value == "body" {
			walk(value, func(name, v *yaml.Node) {
				if is(v, yaml.ScalarNode) && (key.Value != "body" || name.Value != "key") {
					l.noteSecrets(name.Value, v.Value)
				}
			})
		}
	})
}

// hideSecrets masks the source, whose lines errors show, without moving any offset.
func (l *loader) hideSecrets() {
	for name, value := range l.Overrides {
		l.noteSecrets(name, value)
	}
	slices.SortFunc(l.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	l.secrets = slices.Compact(l.secrets)
	var masks []string
	for _, secret := range l.secrets {
		l.w.masks = append(l.w.masks, maskOf(secret))
		if len(secret) >= shortSecret && !strings.Contains(secret, "\n") {
			masks = append(masks, secret, strings.Repeat("*", len(secret)))
		}
	}
	l.w.source = strings.NewReplacer(masks...).Replace(l.source)
}
