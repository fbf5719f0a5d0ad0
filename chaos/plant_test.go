package chaos

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// edit replaces an anchor, which must stand exactly once in its file, within a function.
type edit struct{ file, anchor, with string }

// plantedFault is a small change to pdrun that the suite must notice.
type plantedFault struct {
	name  string
	edits []edit
}

// plant writes an overlay for the go command that holds all the faults, since one build is far quicker than one for each.
// A function that a fault changes starts with a changed copy of its body, which runs if CHAOS_PLANTED has the fault's name.
func plant(t *testing.T, faults []plantedFault) (overlay string) {
	t.Helper()
	sources := map[string]*source{}
	for _, f := range faults {
		bodies := map[*function]string{}
		for _, e := range f.edits {
			if sources[e.file] == nil {
				sources[e.file] = parse(t, e.file)
			}
			fn := sources[e.file].holding(t, e.anchor)
			bodies[fn] = strings.Replace(cmp.Or(bodies[fn], fn.body), e.anchor, e.with, 1)
		}
		for fn, body := range bodies {
			call := fmt.Sprintf("func() %s %s()", fn.results, body)
			if fn.results == "" {
				call += "; return"
			} else {
				call = "return " + call
			}
			fn.copies += fmt.Sprintf("\nif plantedFault == %q { %s }\n", f.name, call)
		}
	}
	dir, replace := t.TempDir(), map[string]string{}
	write := func(path, text string) {
		replace[path] = filepath.Join(dir, fmt.Sprintf("%x.go", sha256.Sum256([]byte(path))))
		require.NoError(t, os.WriteFile(replace[path], []byte(text), 0o600))
	}
	for _, s := range sources {
		text := s.text
		for _, fn := range slices.Backward(s.functions) {
			text = text[:fn.start+1] + fn.copies + text[fn.start+1:]
		}
		write(s.path, text)
		write(filepath.Join(filepath.Dir(s.path), "planted.go"),
			fmt.Sprintf("package %s\nimport \"os\"\nvar plantedFault = os.Getenv(\"CHAOS_PLANTED\")\n", s.pkg))
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	overlay = filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(overlay, text, 0o600))
	return overlay
}

type source struct {
	path, pkg, text string
	functions       []*function
}

type function struct {
	// start is the offset of the body's opening brace.
	start                 int
	results, body, copies string
}

func parse(t *testing.T, file string) *source {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", file))
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	tree, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
	require.NoError(t, err)
	s := &source{path: path, pkg: tree.Name.Name, text: string(text)}
	textOf := func(n ast.Node) string { return s.text[n.Pos()-tree.FileStart : n.End()-tree.FileStart] }
	for _, d := range tree.Decls {
		if d, ok := d.(*ast.FuncDecl); ok && d.Body != nil {
			fn := &function{start: int(d.Body.Pos() - tree.FileStart), body: textOf(d.Body)}
			if d.Type.Results != nil {
				fn.results = textOf(d.Type.Results)
			}
			s.functions = append(s.functions, fn)
		}
	}
	return s
}

func (s *source) holding(t *testing.T, anchor string) *function {
	t.Helper()
	i := slices.IndexFunc(s.functions, func(fn *function) bool { return strings.Contains(fn.body, anchor) })
	require.True(t, i >= 0 && strings.Count(s.text, anchor) == 1, "%s must hold %q once: move the planted fault with the code", s.path, anchor)
	return s.functions[i]
}
