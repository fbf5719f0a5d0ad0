//go:build chaos

package chaos

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// edit replaces an anchor, which must stand exactly once in its file.
type edit struct{ file, anchor, with string }

type mutant struct {
	name  string
	edits []edit
	// caught lists the checks that may be the first to notice.
	caught []breach
}

func mutants() []mutant {
	const (
		cell, link    = "cellbus/cell.go", "kernel/internal/core/sync.go"
		walker, state = "kernel/internal/cone/walker.go", "kernel/internal/core/state.go"
		bump          = "\tc.signal.revision.Add(1)\n"
		start         = "\tfault.Pause(\"publish: start\")\n"
		accept        = "\tl.watch.Accept()\n"
		write         = "// Write stores a source's value"
		sync          = "if err := s.sync(probe); err != nil {"
	)
	visibility := []breach{stale, unordered, miscount}
	return []mutant{
		{"no revision bump", []edit{{cell, bump, ""}}, visibility},
		{"a bump after the unlock", []edit{
			{cell, bump, ""},
			{cell, start, start + "defer func() { fault.Pause(\"publish: unlocked\"); c.signal.revision.Add(1) }()\n"},
		}, visibility},
		{"no intent bit", []edit{{cell, "\tc.signal.raise()\n", ""}}, visibility},
		{"the value read before the revision", []edit{{link, accept, "l.watch.Look()\n" + accept}}, visibility},
		{"only the pulled node invalidated", []edit{
			{state, sync, "s.walker.Pulled = p.ref.Node\ndefer func() { s.walker.Pulled = nil }()\n" + sync},
			{walker, "type Walker struct {", "type Walker struct {\nPulled *graph.Node"},
			{walker, "b := BitOf(user); w.Valid(b)", "b := BitOf(user); w.Valid(b) && w.wanted(user)"},
			{walker, write, "func (w *Walker) wanted(n *graph.Node) bool {\n" +
				"return w.Pulled == nil || n == w.Pulled || slices.ContainsFunc(n.Users, w.wanted)\n}\n" + write},
		}, visibility},
		{"a commit replayed after a restart", []edit{
			{"fiber/each.go", "return f.state.Commit()", "defer fault.Crash(\"each: committed\")\nreturn f.state.Commit()"},
		}, []breach{miscount}},
	}
}

// TestMutants shows that the suite can fail: it builds it over each planted fault, and leaves the source alone.
func TestMutants(t *testing.T) {
	if os.Getenv("CHAOS_MUTANTS") != "1" {
		t.Skip("run by make chaos-mutants")
	}
	verdict := regexp.MustCompile(`guarantee broken: ([^:]+):(?s:.*)(seed \d+, round \d+); replay: make chaos CHAOS_SEED=\d+`)
	for _, m := range mutants() {
		t.Run(m.name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), "go", "test", "-tags=chaos", "-vet=off", "-count=1",
				"-overlay="+overlay(t, m.edits), "-run=^TestChaos$", ".")
			cmd.Env = append(os.Environ(), "CHAOS_TIME=20s", "CHAOS_SEED=")
			out, err := cmd.CombinedOutput()
			require.Error(t, err, "the suite missed the fault")
			found := verdict.FindStringSubmatch(string(out))
			require.NotNil(t, found, "the suite failed, but not by a check:\n%s", out)
			require.Contains(t, m.caught, breach(found[1]), "%s", out)
			t.Logf("caught: %s (%s)", found[1], found[2])
		})
	}
}

// overlay writes the edited files, and the file that tells the go command of them.
func overlay(t *testing.T, edits []edit) string {
	t.Helper()
	dir, replace := t.TempDir(), map[string]string{}
	for _, e := range edits {
		original, err := filepath.Abs(filepath.Join("..", e.file))
		require.NoError(t, err)
		from, edited := original, filepath.Join(dir, strings.ReplaceAll(e.file, "/", "_"))
		if replace[original] != "" {
			from = edited
		}
		src, err := os.ReadFile(from)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(src), e.anchor), "%s must hold %q once: move the planted fault with the code", e.file, e.anchor)
		require.NoError(t, os.WriteFile(edited, []byte(strings.Replace(string(src), e.anchor, e.with, 1)), 0o600))
		replace[original] = edited
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	path := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}
