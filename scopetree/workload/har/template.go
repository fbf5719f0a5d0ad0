package har

import (
	"regexp"
	"strconv"
	"strings"
)

// template is recorded text, with wires in the place of some of it.
type template []piece

// piece is literal text, or else a hole with an expression.
type piece struct{ literal, hole string }

func literal(text string) template { return template{{literal: text}} }

func hole(expression string) template { return template{{hole: expression}} }

func (t template) hasHole() bool {
	for _, p := range t {
		if p.hole != "" {
			return true
		}
	}
	return false
}

// escaped encodes the literal text. The adapter encodes the holes.
func (t template) escaped(escape func(string) string) (out template) {
	for _, p := range t {
		out = append(out, piece{escape(p.literal), p.hole})
	}
	return out
}

// String writes the template as a field of an op.
func (t template) String() string {
	var out strings.Builder
	for _, p := range t {
		for i := range len(p.literal) {
			// A brace that opens a JSON object starts no hole, and is easier to read as it is.
			if p.literal[i] == '{' && !objectStart.MatchString(p.literal[i:]) {
				out.WriteString(`{{"{"}}`)
			} else {
				out.WriteByte(p.literal[i])
			}
		}
		switch before := out.String(); {
		case p.hole == "":
		case strings.HasSuffix(before, `\p`) || strings.HasSuffix(before, `\P`): // There, plain braces are a regular expression's.
			out.WriteString("{:=" + p.hole + "}")
		default:
			out.WriteString("{" + p.hole + "}")
		}
	}
	return out.String()
}

var (
	objectStart = regexp.MustCompile(`^\{\s*["}]`)
	notInName   = regexp.MustCompile(`[^a-z0-9]+`)
)

// identifier makes a name for a wire or an op from recorded text.
func identifier(text string) string {
	const longest = 40
	name := strings.TrimLeft(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_0123456789")
	if name = strings.TrimRight(name[:min(len(name), longest)], "_"); name == "" {
		return "value"
	}
	return name
}

// names hands out names that differ.
type names map[string]int

func (n names) unique(name string) string {
	if n[name]++; n[name] == 1 {
		return name
	}
	return n.unique(name + "_" + strconv.Itoa(n[name]))
}
