package ops

import (
	"html"
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// reference has the semicolon that html.UnescapeString can do without, so that a query's "&copy=1" stays as it is.
var reference = regexp.MustCompile(`&#?\w+;`)

// captureText takes a header, or the match of a pattern in a header or the body.
func (a *answer) captureText(c plan.Capture) (kernel.Value, error) {
	if c.Header == "" {
		text, found := match(c.Regex, a.text())
		if !found {
			return kernel.Value{}, nil
		}
		if a.isHTML() { // A browser would send the token "a&#43;b" back as "a+b".
			text = reference.ReplaceAllStringFunc(text, html.UnescapeString)
		}
		return textValue(text)
	}
	for _, value := range a.header(c.Header) {
		if c.Regex == nil {
			return textValue(value)
		}
		if text, found := match(c.Regex, []byte(value)); found {
			return textValue(text)
		}
	}
	return kernel.Value{}, nil
}

// match gives the first group that takes part in the first match, or all of the match if the pattern has no group.
func match(pattern *regexp.Regexp, text []byte) (_ string, found bool) {
	at := pattern.FindSubmatchIndex(text)
	for i := min(2, 2*pattern.NumSubexp()); i < len(at); i += 2 {
		if at[i] >= 0 {
			return string(text[at[i]:at[i+1]]), true
		}
	}
	return "", false
}

func (a *answer) header(name string) []string {
	for key, values := range a.Header {
		if strings.EqualFold(key, name) {
			return values
		}
	}
	return nil
}

func (a *answer) isHTML() bool {
	types := a.header("Content-Type")
	return len(types) > 0 && strings.Contains(strings.ToLower(types[0]), "html")
}

func textValue(text string) (kernel.Value, error) {
	return kernel.ValueOf(strings.ToValidUTF8(text, "\uFFFD"))
}
