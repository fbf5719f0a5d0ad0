package har

import (
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

const (
	// variablePrefix keeps a field called pwd from reading the shell's PWD.
	variablePrefix = "VISIT_"
	// shortestEcho is the length below which a value may equal a secret by chance.
	shortestEcho = 6
)

var (
	// secretWords adds the names that web forms use to those that a workload masks.
	secretWords = regexp.MustCompile(`passw(?:or)?d|secret|[cx]srf|tokens$|(?:^|_)(?:t?otp|pin|cv[vc]2?|ssn|sig|sid|code_verifier)$|` +
		`(?:signature|sess(?:ion)?_?id|session|card_?number|assertion|samlresponse)$`)
	webToken = regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
	// namedText finds a name and a value in text of any syntax: in quotes, in a query or in an XML element.
	namedText = regexp.MustCompile(`([\w.-]+)["']?\s*[:=]\s*(?:"((?:[^"\\]|\\.)+)"|'([^']+)')|([\w.-]+)=([^\s&"'<>;]+)|<([\w:.-]+)[^<>]*>([^<]+)</`)
)

// secrets are the env: params of a workload.
type secrets struct {
	// fields has the names of the inputs that a page showed as passwords.
	fields map[string]bool
	// known has each secret value, with the name under which it was seen first.
	known map[string]string
	// params has the param of each value that the workload reads, and order those params.
	params map[string]string
	order  []string
}

func (s *secrets) isNamed(name, value string) bool {
	words := strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "_"), "_")
	return value != "" && value != "true" && value != "false" &&
		(s.fields[name] || secret.Is(words, value) || secretWords.MatchString(words))
}

// secretParam gives the param that stands for a value, or "" if that is no secret.
func (v *visit) secretParam(name, value string) string {
	s := &v.secrets
	switch first, echoed := s.known[value]; {
	case echoed && len(value) >= shortestEcho:
		name = first
	case s.isNamed(name, value):
		s.known[value] = name
	default:
		return ""
	}
	if s.params[value] == "" {
		// Only a name that ends like a secret's is sure to be no setting, keyword or wire of the reply.
		if name = identifier(name); !secret.IsName(name) {
			name += "_secret"
		}
		s.params[value] = v.wires.unique(name)
		s.order = append(s.order, s.params[value])
	}
	return s.params[value]
}

// wireFor gives the capture or the param that stands for a value which a request sent, or "" if it is sent as recorded.
func (v *visit) wireFor(name, value string) string {
	if wire := v.captured(value); wire != "" {
		return wire
	}
	if wire := v.capturedID(name, value, false); wire != "" {
		return wire
	}
	v.typed[value] = true
	if value != "" && webToken.FindString(value) == value && !v.secrets.isNamed(name, value) {
		name = "token"
	}
	return v.secretParam(name, value)
}

// value gives the template of a named value, which may hold others: JSON in a form, say, or a URL in a query.
func (v *visit) value(name, value string) template {
	if wire := v.wireFor(name, value); wire != "" {
		return hole(wire)
	}
	if isJSON(value) {
		return v.json(value, true)
	}
	return v.text(value, true)
}

// text replaces the secrets in text of an unknown syntax. With encode, each hole encodes its value for where it stands.
func (v *visit) text(text string, encode bool) (t template) {
	from := 0
	for _, m := range namedText.FindAllStringSubmatchIndex(text, -1) {
		for _, form := range []struct {
			name, value int
			encoder     string
		}{{1, 2, "escape_json"}, {1, 3, ""}, {4, 5, "url_encode"}, {6, 7, "html_encode"}} {
			start, end := m[2*form.value], m[2*form.value+1]
			if start < 0 {
				continue
			}
			value := text[start:end]
			if form.encoder == "url_encode" {
				value = unescapeQuery(value)
			}
			if wire := v.wireFor(text[m[2*form.name]:m[2*form.name+1]], value); wire != "" {
				if encode && form.encoder != "" {
					wire = form.encoder + "(" + wire + ")"
				}
				t, from = append(append(t, v.withoutWebTokens(text[from:start])...), piece{hole: wire}), end
			}
		}
	}
	return append(t, v.withoutWebTokens(text[from:])...)
}

func (v *visit) withoutWebTokens(text string) (t template) {
	from := 0
	for _, m := range webToken.FindAllStringIndex(text, -1) {
		t, from = append(t, piece{literal: text[from:m[0]]}, piece{hole: v.wireFor("token", text[m[0]:m[1]])}), m[1]
	}
	return append(t, piece{literal: text[from:]})
}
