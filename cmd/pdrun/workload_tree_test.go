package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyForm = `
params: {users: 10}
bindings: |
  shared hits := 0
  shared total := 0
  shared last := 0
  extern bias: u64 = 1
  twice := hits * 2
  id := cycle % users
phases:
  work:
    for_each: k in 1, 2
    bindings: |
      hits := hits + 1
    ops:
      make:
        stmt: "{id} {twice} {bias} {users} {k} {hits} {mine}"
        bindings: "mine := cycle + 1"
        capture: {made: /id, last: /id}
        result: "total := count"
      'say "it"': "{made}"
`

func TestScopeTreeShowsEveryForm(t *testing.T) {
	path := tempFile(t, "w.yaml", everyForm)
	got := pdrun(t, "", "check", path, "--format", "json")
	require.Equal(t, statusOK, got.status, got.stderr)
	var v verdict
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &v))
	forms := map[string][]string{}
	for _, s := range v.Scopes {
		for _, w := range s.Wires {
			forms[lastName(s.Path)] = append(forms[lastName(s.Path)], w.Name+": "+w.Form)
		}
	}
	assert.Subset(t, forms["make"], []string{
		"mine: own", "users: copied", "k: copied", "hits: shared cell", "bias: extern cell", "twice: broadcast",
		"id: compiled into the op", "made: capture", "last: write-through", "total: write-through",
	})
	assert.Contains(t, forms["work"], "hits: write-through")
	assert.Contains(t, forms[`say "it"`], "made: capture")

	for want, args := range map[string][]string{
		"ok: ": {"check", path}, "broadcast (": {"explain", path},
		`"say \"it\"\l`: {"viz", path}, `"say #34;it#34;<br>`: {"viz", path, "--format", "mermaid"},
	} {
		got := pdrun(t, "", args...)
		assert.Contains(t, got.stdout, want)
		assert.NotContains(t, got.stdout, "__")
	}
}

func TestCheckPointsIntoTheWorkload(t *testing.T) {
	got := pdrun(t, "", "check", tempFile(t, "w.yaml", "bindings: |\n  id := hsah(cycle)\nops: {a: '{id}'}\n"))
	assert.Equal(t, statusFailure, got.status)
	assert.Contains(t, got.stderr, "w.yaml:2:9")
}
