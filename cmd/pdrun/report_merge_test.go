package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// runShards runs two shards of a workload, and gives their parts.
func runShards(t *testing.T, file string, args ...string) (parts []string) {
	t.Helper()
	for i := range 2 {
		part := filepath.Join(t.TempDir(), fmt.Sprintf("part-%d.json", i))
		ran := pdrun(t, "", append([]string{"run", file, "--shard", fmt.Sprintf("%d/2", i), "--report", part}, args...)...)
		require.FileExists(t, part, ran.stderr)
		parts = append(parts, part)
	}
	return parts
}

func TestAMergeExitsAsOneRunWould(t *testing.T) {
	file := tempFile(t, "shop.yaml", `params: {allowed: 9, policy: counter, password: hunter2}
phases:
  browse:
    cycles: 20
    concurrency: 2
    errors: "{policy}"
    thresholds: ["errors < {allowed}"]
    ops: {look: {stmt: "look {cycle} {password}", verify: "cycle >= 8"}}`)
	for override, status := range map[string]int{"allowed=9": statusOK, "allowed=8": statusMissed, "policy=stop": statusFailure} {
		one, all, page := filepath.Join(t.TempDir(), "one.json"), filepath.Join(t.TempDir(), "all.json"), filepath.Join(t.TempDir(), "all.html")
		ran := pdrun(t, "", "run", file, override, "--report", one)
		require.Equal(t, status, ran.status, ran.stderr)
		parts := runShards(t, file, override)
		merged := pdrun(t, "", "report", "merge", parts[1], parts[0], "--report", all, "--report", page)
		require.Equal(t, status, merged.status, merged.stderr)
		assert.Contains(t, merged.stdout, "shards:  merged from 2 parts")
		assert.Contains(t, contents(t, page), "merged from 2 parts")
		assert.NotContains(t, contents(t, parts[0]), "hunter2")
		if status != statusFailure {
			const figures = "phases.0.[count,errors,concurrency,complete,thresholds,ops.0.errors_by_name]"
			assert.JSONEq(t, gjson.Get(contents(t, one), figures).Raw, gjson.Get(contents(t, all), figures).Raw)
			assert.Equal(t, statusOK, pdrun(t, "", "report", "compare", all, all).status)
			assert.Equal(t, statusMissed, pdrun(t, "", "report", "compare", all, parts[0]).status)
			assert.Contains(t, pdrun(t, "", "report", "show", parts[0]).stdout, "verdict:  UNJUDGED")
		}
	}
}

func TestAMergeNamesWhatItRefusesAndWritesNothing(t *testing.T) {
	file := tempFile(t, "shop.yaml", `{params: {users: 7}, phases: {browse: {cycles: 4, concurrency: 2, ops: {look: "look {users}"}}}}`)
	parts, others := runShards(t, file), runShards(t, file, "users=8")
	text, earlier := contents(t, parts[1]), filepath.Join(t.TempDir(), "part-all.json")
	require.Equal(t, statusOK, pdrun(t, "", "report", "merge", parts[0], parts[1], "--report", earlier).status)
	for want, more := range map[string][]string{
		"the part of shard 1/2 is missing":  nil,
		"is named twice":                    {parts[1], parts[1]},
		"copy.json":                         {parts[1], tempFile(t, "copy.json", text)},
		`its param "users" is "8", not "7"`: {others[1]},
		"version1.json is no part":          {parts[1], versionOneReport},
		"part-all.json is no part":          {parts[1], earlier},
		"cut.json: not a pdrun report":      {tempFile(t, "cut.json", text[:len(text)/2])},
		"edited.json: the part was changed": {tempFile(t, "edited.json", strings.Replace(text, `"errors": 0`, `"errors": 1`, 1))},
	} {
		out := tempFile(t, "all.json", "old")
		got := pdrun(t, "", append([]string{"report", "merge", "--report", out, parts[0]}, more...)...)
		assert.Equal(t, statusFailure, got.status, want)
		assert.Contains(t, got.stderr, want)
		assert.Equal(t, "old", contents(t, out))
	}
	link := filepath.Join(t.TempDir(), "link.html")
	require.NoError(t, os.Link(parts[1], link))
	for _, out := range []string{parts[1], others[1], link} {
		before := contents(t, out)
		got := pdrun(t, "", "report", "merge", parts[0], parts[1], "--report", out)
		assert.Equal(t, statusUsage, got.status)
		assert.Contains(t, got.stderr, "would overwrite the part of shard 1/2")
		assert.Equal(t, before, contents(t, out))
	}
}
