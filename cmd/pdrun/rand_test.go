package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWorkloadDrawsWhatAProgramDoes(t *testing.T) {
	const phases = "phases:\n  p:\n    cycles: 3\n    ops:\n      o: \"{a}\"\n"
	const bound = "bindings: |\n  a := rand('x')\n"
	want := runSource(t, "a := rand('x')", "seed=7 --cycles 3 --emit csv -q")
	require.Zero(t, want.status, want.stderr)
	for source, args := range map[string]string{
		bound + phases: "seed=7",
		strings.Replace(phases, "{a}", "{rand('x')}", 1):                                          "seed=7",
		"params: {seed: 7}\n" + bound + phases:                                                    "",
		"params: {seed: 1}\n" + bound + phases:                                                    "seed=7",
		bound + "  extern seed: u64 = 1\n" + phases:                                               "seed=7",
		bound + "  seed := hash(cycle)\n" + phases:                                                "seed=7",
		"bindings: |\n  seed := hash(cycle)\n" + strings.Replace(phases, "{a}", "{rand('x')}", 1): "seed=7",
	} {
		got := onWorkload(t, "run", source, args)
		assert.Equal(t, want.stdout, "a\n"+got.stdout, "%s\n%s", source, got.stderr)
	}
}

func TestEachActivationDrawsItsOwn(t *testing.T) {
	const src = "for s in \"x\", \"y\" {\n  for i in 0..3 {\n    cursor c = range(0, 2)\n    a := rand('a')\n  }\n}"
	var rows []string
	for _, seed := range []string{"seed=1", "seed=2"} {
		got := runSource(t, src, seed+" --outputs a --emit jsonl -q")
		require.Zero(t, got.status, got.stderr)
		rows = append(rows, strings.Fields(got.stdout)...)
	}
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(rows))), 24)
}
