package workload

import (
	"regexp"
	"slices"
	"strings"
)

// maxHole is the longest text between braces that is looked at as an expression.
const maxHole = 4096

// template splits a text at its holes, which it adds to holes.
func (l *loader) template(t Text, holes *[]Text) Template {
	template := Template{}
	text, from, place := t.Value, 0, t.Offset
	for i := 0; i < len(text); i++ {
		if text[i] != '{' {
			continue
		}
		expr, size := holeAt(text[i:min(len(text), i+maxHole)])
		if size == 0 {
			continue
		}
		if from < i {
			template = append(template, Segment{Literal: text[from:i], Hole: -1})
		}
		expr, raw := strings.CutSuffix(strings.TrimSpace(expr), "!")
		if expr = strings.TrimSpace(expr); expr == "" {
			l.failAt(t.Offset, "'%s' has no expression in it", text[i:i+size])
		}
		if l.fromEnvironment[expr] && strings.HasSuffix(text[:i], "$") {
			l.warnAt(t.Offset, "the '$' before {%s} is sent as it is; a param needs only the braces", expr)
		}
		hole := Text{expr, place}
		// Indentation and escapes move a hole from where its index would put it.
		if place != nowhere {
			window := l.source[place:min(len(l.source), place+2*(i+size-from)+maxHole)]
			if at := strings.Index(window, text[i:i+size]); at >= 0 {
				hole.Offset = place + at + strings.Index(text[i:i+size], expr)
				place += at + size
			}
		}
		template = append(template, Segment{Hole: len(*holes), Raw: raw})
		*holes = append(*holes, hole)
		from = i + size
		i = from - 1
	}
	if from < len(text) || len(template) == 0 {
		template = append(template, Segment{Literal: text[from:], Hole: -1})
	}
	return template
}

// holeAt reads the hole that the text starts with. Its size is 0 if the brace is literal, as in JSON, {} and {1,2}.
func holeAt(text string) (expr string, size int) {
	if strings.HasPrefix(text, "{{") {
		if end := closer(text[1:], true); end > 0 && text[2] != '{' && strings.HasPrefix(text[end+1:], "}}") && !isObject(text[1:]) {
			return text[2 : end+1], end + 3
		}
		return "", 0
	}
	if strings.HasPrefix(text, "{:=") {
		if end := closer(text, true); end > 0 {
			return strings.TrimSuffix(text[3:end], ":="), end + 1
		}
		return "", 0
	}
	if rest := strings.TrimSpace(text[1:]); rest == "" || strings.ContainsAny(rest[:1], `"'}\`) {
		return "", 0
	}
	if end := closer(text, false); end > 0 {
		return text[1:end], end + 1
	}
	return "", 0
}

var objectStart = regexp.MustCompile(`^\{\s*(\}|"[^"]*"\s*:|'[^']*'\s*:|\d+\s*,)`)

func isObject(text string) bool { return objectStart.MatchString(text) }

// closer finds the brace that closes the text's first, or gives 0. Unless the text is known to be an expression, it gives
// up at what only data has.
func closer(text string, known bool) int {
	depth, quote := 0, byte(0)
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case !known && (c == '{' || depth == 0 && (c == ':' || c == ',' || c == ';')):
			return 0
		case c == '}' && depth == 0:
			return i
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return 0
}

var bracketed = regexp.MustCompile(`^\[\s*([A-Za-z_]\w*)(?:\s+(?i:as)\s+([A-Za-z_]\w*))?\s*\]`)

// bracketCaptures takes [col] and [col as w] out of a statement's literal text. Subscripts and quoted text stay.
func bracketCaptures(template Template, offset int) []Capture {
	var captures []Capture
	quote, before := byte(0), byte(' ')
	for s, segment := range template {
		if segment.Hole >= 0 {
			before = ')'
			continue
		}
		var out []byte
		for text := segment.Literal; text != ""; {
			c, size := text[0], 1
			kept := text[:1]
			switch {
			case c == quote:
				quote = 0
			case quote != 0:
			case c == '\'' || c == '"':
				quote = c
			case c == '[' && !isSubscripted(before):
				if m := bracketed.FindStringSubmatch(text); m != nil {
					wire := m[2]
					if wire == "" {
						wire = m[1]
					}
					captures = append(captures, Capture{Wire: wire, Path: []string{m[1]}, Offset: offset})
					kept, size = m[1], len(m[0])
				}
			}
			out, before, text = append(out, kept...), text[size-1], text[size:]
		}
		template[s].Literal = string(out)
	}
	return slices.Clip(captures)
}

func isSubscripted(before byte) bool {
	return before == ']' || before == ')' || before == '"' || before == '_' || before >= '0' && before <= '9' ||
		before|0x20 >= 'a' && before|0x20 <= 'z' || before >= 0x80
}
