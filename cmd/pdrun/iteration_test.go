package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPartitionOfATopLevelCursor(t *testing.T) {
	const src = "input cycle: u64\ncursor c = range(0, 10) over '*/2'\nn := mod_in(cycle, c.cursor)"
	assert.Equal(t, "n\n5\n6\n", runSource(t, src, "--cycles 2 --partition 1").stdout)
	assert.Equal(t, "n\n0\n1\n5\n6\n", runSource(t, src, "--cycles 2 --fibers 2").stdout)
	for flags, want := range map[string]string{"--cycles 2": "pass --partition I", "--partition 2": "there is no partition 2"} {
		got := runSource(t, src, flags)
		assert.Equal(t, statusFailure, got.status)
		assert.Contains(t, got.stderr, want)
	}
}

func TestOnlyAGivenCyclesCapsACursor(t *testing.T) {
	const (
		cursor    = "cursor c = range(0, 12)\nn := c.ordinal\n"
		traversal = "for k in 1..2 {\n" + cursor + "}"
		halves    = "cursor c = range(0, 13) over '2,*'\nn := c.ordinal"
		all       = "n 0 1 2 3 4 5 6 7 8 9 10 11"
	)
	for _, c := range []struct{ src, flags, want string }{
		{traversal, "", all},
		{traversal, "--cycles 10", "n 0 1 2 3 4 5 6 7 8 9"},
		{traversal, "--cycles 20", all},
		{traversal, "--shard 1/2", "6 7 8 9 10 11"},
		{cursor, "", all},
		{"input i: u64\n" + cursor, "", all},
		{cursor, "--cycles 2", "n 0 1"},
		{cursor, "--cycles 14", all + " 0 1"},
		{cursor, "--shard 1/2", "6 7 8 9 10 11"},
		{halves, "--partition 1", "n 2 3 4 5 6 7 8 9 10 11 12"},
		{halves, "--fibers 2", all + " 12"},
	} {
		got := runSource(t, c.src, c.flags)
		assert.Equal(t, c.want, strings.Join(strings.Fields(got.stdout), " "), "%s %s: %s", c.src, c.flags, got.stderr)
	}
}

func TestTileSyntaxFlags(t *testing.T) {
	const src = "input cycle: u64\ntile t := '${a} <%cycle%> #if cycle { on } #else { off }'"
	assert.Equal(t, "${a} 0 off\n", runSource(t, src, "--cycles 1 --emit tile:t --tile-delims <% %> --tile-sigil #").stdout)
}

func TestToolsCoverTraversals(t *testing.T) {
	const src = "input cycle: u64\nbase := hash(cycle)\nfor k in 1..3 {\ncursor c = range(0, 5)\ntile t := '${base + c.ordinal + k}'\n}"
	explained := pdrun(t, src, "explain", "-", "traversals", "tiles").stdout
	assert.Regexp(t, `for k in 1..3 +the cycles of cursor c +snapshot of base`, explained)
	assert.Regexp(t, `(?s)traversal 0: for k in 1..3.*t +1 holes`, explained)
	assert.Contains(t, pdrun(t, src, "viz", "-").stdout, `label="for k in 1..3"`)

	checked := pdrun(t, "for k in 1..3 {\nx := kk\n}\nfor j in 1..3 order sideways {\ny := j\n}", "check", "-")
	assert.Equal(t, statusFailure, checked.status)
	assert.Contains(t, checked.stderr, "2:6: unknown wire: 'kk'")
	assert.Contains(t, checked.stderr, "sideways")
}
