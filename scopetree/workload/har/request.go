package har

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/http/httpguts"
)

var (
	// unsentHeader matches what the adapter sets itself, and what belongs to the browser's connection, cache or cookies.
	unsentHeader = regexp.MustCompile(`(?i)^(?::.*|cookie|host|content-(?:length|type)|transfer-encoding|trailer|te|connection|keep-alive|expect|` +
		`upgrade.*|proxy-.*|sec-.*|if-(?:none-match|modified-since|range)|cache-control|pragma|priority|dnt|alt-used)$`)
	// plainHeader matches those that never hold what a server handed out.
	plainHeader = regexp.MustCompile(`(?i)^(?:accept.*|user-agent)$`)
	authScheme  = regexp.MustCompile(`^[A-Za-z]+ +`)
)

func unescapeQuery(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// splitQuery keeps the order that url.ParseQuery loses.
func splitQuery(query string) (fields []field) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		fields = append(fields, field{Name: unescapeQuery(name), Value: unescapeQuery(value)})
	}
	return fields
}

// query keeps each pair as it was encoded, unless it gets a hole.
func (v *visit) query(query string) (t template) {
	for i, pair := range strings.Split(query, "&") {
		if i > 0 {
			t = append(t, piece{literal: "&"})
		}
		name, value, _ := strings.Cut(pair, "=")
		if filled := v.value(unescapeQuery(name), unescapeQuery(value)); filled.hasHole() {
			t = append(append(t, piece{literal: name + "="}), filled.escaped(url.QueryEscape)...)
		} else {
			t = append(t, v.withoutWebTokens(pair)...)
		}
	}
	return t
}

func (v *visit) path(u *url.URL) (t template) {
	previous := ""
	v.collections = collectionsOf(u)
	for segment := range strings.SplitSeq(strings.TrimPrefix(u.EscapedPath(), "/"), "/") {
		plain, _ := url.PathUnescape(segment) // EscapedPath is validly encoded.
		filled := hole(v.capturedID(previous, plain, true))
		if id, extension, ok := strings.Cut(segment, "."); ok && !filled.hasHole() {
			if wire := v.capturedID(previous, id, true); wire != "" {
				filled = append(hole(wire), piece{literal: "." + extension})
			}
		}
		if !filled.hasHole() {
			if filled = v.text(segment, false); !filled.hasHole() {
				filled = v.value("", plain).escaped(url.PathEscape)
			}
		}
		if !filled.hasHole() {
			filled = literal(segment)
		}
		t, previous = append(append(t, piece{literal: "/"}), filled...), plain
	}
	return t
}

func (v *visit) uri(u *url.URL, path template) template {
	if param := v.origins[origin(u)]; param != baseURL {
		path = append(hole(param), path...)
	}
	if u.RawQuery == "" {
		return path
	}
	return slices.Concat(path, literal("?"), v.query(u.RawQuery))
}

func (v *visit) headers(recorded headers) *yaml.Node {
	var fields []field
	var values []*yaml.Node
	for _, f := range recorded {
		if unsentHeader.MatchString(f.Name) {
			continue
		}
		if !httpguts.ValidHeaderFieldName(f.Name) {
			v.notes = append(v.notes, fmt.Sprintf("left out the header %.40q, whose name is not valid", f.Name))
			continue
		}
		fields, values = append(fields, f), append(values, scalar(v.header(f).String()))
	}
	return grouped(fields, values)
}

func (v *visit) header(f field) template {
	switch name := strings.ToLower(f.Name); {
	case plainHeader.MatchString(name):
		return literal(f.Value)
	case name == "origin" || name == "referer":
		// Servers check the origin, which must follow base_url. The rest of a referrer may hold a token.
		from, err := url.Parse(escapeStrayPercents(f.Value))
		if err != nil || from.Host == "" {
			return literal("null")
		}
		t := literal(origin(from))
		if param := v.origins[origin(from)]; param != "" {
			t = hole(param)
		}
		if name == "referer" {
			t = append(t, piece{literal: "/"})
		}
		return t
	case strings.HasSuffix(name, "authorization"):
		scheme := authScheme.FindString(f.Value)
		return append(literal(scheme), v.value(name, f.Value[len(scheme):])...)
	}
	return v.value(f.Name, f.Value)
}

// grouped makes a map in which a name that is repeated has a list.
func grouped(fields []field, values []*yaml.Node) *yaml.Node {
	m, at := mapping(), map[string]int{}
	for i, f := range fields {
		switch place := at[f.Name]; {
		case place == 0:
			put(m, literal(f.Name).String(), values[i])
			at[f.Name] = len(m.Content) - 1
		case m.Content[place].Kind == yaml.SequenceNode:
			m.Content[place].Content = append(m.Content[place].Content, values[i])
		default:
			m.Content[place] = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{m.Content[place], values[i]}}
		}
	}
	return m
}
