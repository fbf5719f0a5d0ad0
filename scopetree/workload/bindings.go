package workload

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	chainLink    = regexp.MustCompile(`^([A-Z]\w*)\((.*)\)(?:\s*->\s*\w+)?$`)
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	longLiteral  = regexp.MustCompile(`\b(\d+)L\b`)
)

// bindings reads Polydat source, or a map from a wire to an expression or a NoSQLBench chain.
func (l *loader) bindings(n *yaml.Node) Text {
	if namesProgram(n) {
		l.fail(n, "'bindings' holds Polydat source, not the name of a file%s", moduleAdvice)
	}
	if !is(n, yaml.MappingNode) {
		return l.text(n)
	}
	var src strings.Builder
	for _, e := range l.members(n, "'bindings'") {
		src.WriteString(l.wireName(l.text(e.key)) + " := " + chain(l.text(e.value).Value) + "\n")
	}
	return Text{src.String(), l.offset(n)}
}

// chain turns "Hash(); Mod(9)" into "mod(hash(cycle), 9)". Other text is taken to be an expression already.
func chain(text string) string {
	expr := "cycle"
	for link := range strings.SplitSeq(strings.TrimRight(text, "; \n"), ";") {
		m := chainLink.FindStringSubmatch(strings.TrimSpace(link))
		if m == nil {
			return text
		}
		args := longLiteral.ReplaceAllString(strings.TrimSpace(m[2]), "$1")
		if args != "" {
			args = ", " + args
		}
		switch name := strings.ToLower(wordBoundary.ReplaceAllString(m[1], "${1}_$2")); name {
		case "identity":
		case "to_string":
			expr = `printf("{}", ` + expr + ")"
		case "number_name_to_string":
			expr = "number_to_words(" + expr + ")"
		default:
			expr = name + "(" + expr + args + ")"
		}
	}
	return expr
}

// condition reads an expression in which {x} stands for x.
func (l *loader) condition(n *yaml.Node) Text {
	t := l.text(n)
	if t.Value = strings.TrimSpace(t.Value); !isNull(n) && t.Value == "" {
		l.fail(n, "expected an expression here")
	}
	return t
}
