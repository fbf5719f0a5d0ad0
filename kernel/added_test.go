package kernel_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func TestAddedFunctionsYieldToTheUsersOwn(t *testing.T) {
	for name, c := range map[string]struct{ file, text, call, want string }{
		"a file of that name":     {"len", "len(x: u64) -> (o: u64) := { o := x + 100 }", "len(cycle)", "103"},
		"a module in any file":    {"stats", "poisson(x: u64, m: f64) -> (o: u64) := { o := 77 }", "poisson(cycle, 0.0)", "77"},
		"a binding":               {"other", "input n: u64\nlen := n * 2", "len(cycle)", "6"},
		"a module that wraps it":  {"len", "len(s: str) -> (o: u64) := { o := len(s) + 1 }", `len("abc")`, "4"},
		"a column made by it":     {"other", "input n: u64\nlen := len(\"x{n}\")", `len("abc")`, "3"},
		"a column of other arity": {"other", "input n: u64\npoisson := n + 1", "poisson(cycle, 0.0)", "0"},
		"one of Polydat's":        {"add", "add(x: u64, y: u64) -> (o: u64) := { o := 0 }", "add(cycle, 1)", "4"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderOf(t, map[string]string{c.file + ".polydat": c.text})
			src := "b := " + c.call + "\na := " + c.call
			assertAt3(t, c.want, src, kernel.WithLib(dir))
			assertAt3(t, c.want, src, kernel.WithFile(filepath.Join(dir, "main.polydat")))
		})
	}
	assertAt3(t, "9", "a := len(cycle)", kernel.WithFunc("len", func(x uint64) uint64 { return 3 * x }))
}

func TestABindingThatHidesAFunctionIsPointedOut(t *testing.T) {
	lib := kernel.WithLib(folderOf(t, map[string]string{"other.polydat": "input n: u64\nlen := n * 2"}))
	p, err := kernel.Compile(withCycle+"a := len(cycle)", lib)
	require.NoError(t, err)
	require.Len(t, p.Warnings(), 1)
	assert.ErrorContains(t, p.Warnings()[0], "other.polydat, not the built-in function")
}
