package reader

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// A hint ends a message with the form that works.
const (
	headersHint = "; HTTP headers go in each op, and ops can share them: " +
		"write 'headers: &common {Name: value}' in the first, and 'headers: *common' in the others"
	moduleHint = "; to share wires with a program, put them in a module in a .polydat file beside the workload, " +
		"as 'user(n: u64) -> (id: u64, name: str) := { ... }', and call it in the bindings, as '(id, name) := user(cycle)'"
)

var (
	programName   = regexp.MustCompile(`^\s*(?:(?:include|import|use)\s+["']?)?[\w./\\-]+\.polydat["']?[ \t]*(?:\n|$)`)
	variableName  = regexp.MustCompile(`^[A-Z][A-Z0-9_]+$`)
	shellVariable = regexp.MustCompile(`^\$\{([A-Z][A-Z0-9_]+)\}$`)
)

// namesProgram spots a program's file name, alone or in a list or a map.
func namesProgram(n *yaml.Node) bool {
	return n != nil && (programName.MatchString(n.Value) ||
		slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return programName.MatchString(child.Value) }))
}

// keyHint is for an unknown key that is no misspelling, in a map that has the known ones.
func keyHint(e entry, known []string) string {
	switch {
	case namesProgram(e.value):
		return moduleHint
	case e.name == "headers":
		return headersHint
	case slices.Contains([]string{"sweep", "matrix", "rates"}, e.name):
		return sweepHint("rate", "20, 50, 200")
	case slices.Contains([]string{"uri", "method", "body", "stmt", "capture", "verify"}, e.name) && slices.Contains(known, "ops"):
		return "; it belongs to an op, under 'ops'"
	}
	return ""
}

func sweepHint(key, values string) string {
	return fmt.Sprintf(`; to run a phase once for each value, give it 'for_each: %s in %s' and '%[1]s: "{%[1]s}"'`, key, values)
}

func envHint(name string) string {
	if !variableName.MatchString(name) {
		return ""
	}
	return "; to read the environment, make the whole value env:" + name
}

// settingHint is shown if a number or a time of a phase does not parse.
func settingHint(key string, t plan.Template) string {
	if len(t) != 1 || t[0].Hole >= 0 {
		return ""
	}
	switch text := strings.TrimSpace(t[0].Literal); {
	case isAmbiguous(text):
		return "; for millions, write " + strings.ToUpper(text)
	case identifier.MatchString(text):
		return fmt.Sprintf(`; to read a param or a wire, write '%s: "{%s}"'`, key, text)
	case strings.Contains(text, ", ") || strings.Count(text, ",") > 1 && !strings.Contains(text, ",000"):
		return sweepHint(key, strings.Trim(text, "[]"))
	}
	return ""
}
