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

func TestCheckPointsOutColumnsDrawnFromOneInput(t *testing.T) {
	const preamble = "input cycle: u64\nextern users: u64 = 1K\nh := hash(cycle)\n"
	for src, warns := range map[string]bool{
		"a := normal_sample(cycle, 0.0, 1.0)  b := exponential_sample(cycle, 2.0)":         true,
		"a := normal_sample(rand('x'), 0.0, 1.0)  b := normal_sample(rand('x'), 5.0, 1.0)": true,
		"a := unit_interval(h) * 5.0  b := scale_range(h, 1.0, 2.0)":                       true,
		"a := h % users  b := hash_range(cycle, 5)":                                        true,
		"a := one_of_weighted(cycle, 'x:1,y:3')  b := weighted_u64(h, '1:1;2:3')":          true,
		"a := poisson(h, 2.0)  b := poisson(h, 3.0)":                                       true,
		"a := normal_sample(rand('a'), 0.0, 1.0)  b := exponential_sample(rand('b'), 2.0)": false,
		"a := normal_sample(cycle, 0.0, 1.0)  b := exponential_sample(h, 2.0)":             false,
		"u := unit_interval(h)  a := dist_normal(u, 0.0, 1.0)  b := lerp(u, 1.0, 2.0)":     false,
		"a := h % 100  b := a % 10":                                                        false,
		"a := h % 100  b := 'user{hash(cycle) % 100}'":                                     false,
		"a := h % 10  b := h % 7  c := unit_interval(h)":                                   false,
		"a := cycle % 10  b := cycle % 100":                                                false,
		"a := if cycle > 5 { h % 10 } else { h % 20 }":                                     false,
		"a := poisson(h, 2.0)  b := gamma(h, 3.0)":                                         false,
	} {
		got := pdrun(t, preamble+src, "check", "-")
		require.Zero(t, got.status, got.stderr)
		assert.Equal(t, warns, strings.Contains(got.stderr, "'b' is drawn from the same input as 'a'"), src)
		assert.Equal(t, warns, got.stderr != "", src)
		assert.Empty(t, runSource(t, preamble+src, "--cycles 1").stderr, src)
	}
	got := onWorkload(t, "check", "bindings: |\n  a := hash(cycle) % 4\n  b := hash(cycle) % 8\nops: {o: '{a} {b}'}", "")
	assert.Equal(t, 1, strings.Count(got.stderr, "is drawn from the same input"), got.stderr)
}
