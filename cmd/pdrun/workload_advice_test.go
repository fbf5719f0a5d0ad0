package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func onWorkload(t *testing.T, command, source, args string) result {
	t.Helper()
	return pdrun(t, "", append([]string{command, tempFile(t, "w.yaml", source)}, strings.Fields(args)...)...)
}

func TestAnIdleOverrideIsAWarningOnStderr(t *testing.T) {
	got := onWorkload(t, "run", greeting, "cycles=1")
	assert.Equal(t, "hi world 0\nhi world 1\n", got.stdout)
	assert.Regexp(t, `^warning: .*'cycles' has no effect.*write greet\.cycles=VALUE\n`, got.stderr)
	assert.NotContains(t, onWorkload(t, "run", greeting, "cycles=1 -q").stderr, "warning")

	got = onWorkload(t, "run", greeting, "greet.cycles=1")
	assert.Equal(t, "hi world 0\n", got.stdout)
	assert.NotContains(t, got.stderr, "warning")
}

func TestOverridesSetTheExternsOfBindings(t *testing.T) {
	const source = `
phases:
  a:
    bindings: |
      extern users: u64 = 7
      extern code: str = "x"
    ops: "a {users} {code}"
  b: {ops: {b: {bindings: "extern users: u64 = 8", stmt: "b {users}"}}}
`
	for args, want := range map[string]string{
		"":                   "a 7 x\nb 8\n",
		"users=1K code=007":  "a 1000 007\nb 1000\n",
		"b.users=2 a.code=5": "a 7 5\nb 2\n",
	} {
		got := onWorkload(t, "run", source, args)
		assert.Equal(t, want, got.stdout, got.stderr)
		assert.NotContains(t, got.stderr, "warning")
	}
}

func TestErrorsOfACheckShowTheFormThatWorks(t *testing.T) {
	for source, want := range map[string]string{
		`ops: "Bearer ${API_TOKEN}"`:                         "'api_token: env:API_TOKEN' under 'params' and write {api_token}",
		`ops: "Bearer {API_TOKEN}"`:                          "env:API_TOKEN",
		"phases: {p: {for_each: r in 1, rate: r, ops: x}}":   `write 'rate: "{r}"'`,
		"phases: {p: {concurrency: '1, 2, 4', ops: x}}":      "'for_each: concurrency in 1, 2, 4'",
		"ops: {a: {adapter: http, uri: /, method: FETCHES}}": "unknown method",
	} {
		got := onWorkload(t, "check", source, "")
		assert.Equal(t, statusFailure, got.status, source)
		assert.Contains(t, got.stderr, want)
	}
	assert.NotContains(t, onWorkload(t, "check", `ops: "{token}"`, "").stderr, "env:")
}

func TestOnlyARunNeedsAServer(t *testing.T) {
	const source = "ops: {a: {adapter: http, uri: /a}, b: {adapter: http, uri: /b}, c: {adapter: postgres, stmt: select 1}}"
	for _, command := range []string{"check", "explain", "viz"} {
		got := onWorkload(t, command, source, "")
		assert.Equal(t, statusOK, got.status, got.stderr)
		assert.Equal(t, 1, strings.Count(got.stderr, "a run needs one"), command)
	}
	assert.Equal(t, statusFailure, onWorkload(t, "check", source, "base_url=nonsense").status)
	assert.Contains(t, onWorkload(t, "run", source, "").stderr, "no base URL")
}

// The sweep's text is put together from several keys, and so is longer than what is left of the file.
func TestASweepAtTheEndOfAFile(t *testing.T) {
	const head = "phases:\n  p:\n    ops: 'a={a}'\n    where: '{a} > 1 && {a} < 3'\n"
	assert.Equal(t, "a=2\n", onWorkload(t, "run", head+"    for: {a: [1, 2, 3]}", "").stdout)
	got := onWorkload(t, "check", strings.Replace(head, "< 3", "<", 1)+"    for: {a: [1, 2, 3]}", "")
	assert.Contains(t, got.stderr, "w.yaml:5:")
}
