package reader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func tryLoad(src string, args ...string) (*plan.Plan, error) {
	overrides := map[string]string{}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		overrides[name] = value
	}
	return Read("w.yaml", src, Options{
		Overrides: overrides,
		Adapters:  map[string][]string{"stdout": {"format", "header"}, "postgres": {"dsn", "timeout"}},
		Declarations: map[string]plan.Declaration{"http": {
			Settings: []string{"base_url", "host", "timeout"}, Aliases: map[string]string{"host": "base_url"}, Fields: []plan.FieldDeclaration{{Name: "headers"}},
		}},
		Getenv: func(name string) (string, bool) { return "12345", name == "SET" },
	}, plan.Host{})
}

func load(t *testing.T, src string, args ...string) *plan.Plan {
	t.Helper()
	w, err := tryLoad(src, args...)
	require.NoError(t, err)
	return w
}

func firstPhase(w *plan.Plan) *plan.Phase {
	n := w.Root
	for n.Phase == nil {
		n = n.Children[0]
	}
	return n.Phase
}

func TestRefusals(t *testing.T) {
	var bomb, includes strings.Builder
	bomb.WriteString("a0: &a0 [x]\n")
	includes.WriteString("phases: {p: {ops: x}}\nscenarios:\n  s0: [p]\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		fmt.Fprintf(&includes, "  s%d: [scenario: s%d, scenario: s%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ src, arg, want string }{
		{"", "", "has no ops"},
		{"ops: x\n\tb", "", "w.yaml:2:1: invalid YAML"},
		{"ops: \xff", "", "w.yaml:1:6: the file is not UTF-8"},
		{"ops: x\n---\nops: y", "", "one YAML document"},
		{strings.Repeat(" ", 16<<20+1), "", "at most 16 MiB"},
		{bomb.String(), "", "aliases are expanded"},
		{"ops: &a [*a]", "", "inside its own anchor"},
		{includes.String(), "", "at most 100000 steps"},
		{"ops: x\nops: y", "", "w.yaml:2:1: duplicate key 'ops'"},
		{"phases:\n  p: {ops: é, cylces: 1}", "", "w.yaml:2:15: the key 'cylces' is not supported in the phase 'p'; did you mean 'cycles'?"},
		{"ops: {a: {stmt: x, delay: 500}}", "", "write 500ms"},
		{"ops: {a: {stmt: x, delay: 0.5}}", "", "needs a unit"},
		{"params: {n: 500}\nops: {a: {stmt: x, delay: '{n}'}}", "", `write "{n}ms"`},
		{"ops: {a: {stmt: x, delay: 5 sec}}", "", "a time such as 500ms"},
		{"ops: {a: {stmt: x, delay: -1s}}", "", "a time such as 500ms"},
		{"ops: {a: {stmt: x, poll: 1}}", "", "'poll' is await_empty, or a map"},
		{"ops: {a: {stmt: x, poll: {interval: 5}}}", "", "a time above 0"},
		{"ops: {a: {stmt: x, poll: {min_rows: 2, max_rows: 1}}}", "", "could never end"},
		{"ops: {a: {stmt: x, poll: {json_path: /v, until: ok}}}", "", "'until' cannot go with 'json_path'"},
		{"phases: {p: {ordered: maybe, ops: x}}", "", "'ordered' is true or false"},
		{"phases: {p: {thresholds: stanza.p99 < 1s, ops: x}}", "", "'ordered: true'"},
		{"ops: {a: {stmt: x, while: 1}}", "", "'while' is not supported"},
		{"ops:\n  a:\n    stmt: {id}", "", `put it in quotes, as "{id}"`},
		{"params: {users: 1}\nops: x", "", "'users' is declared but never used"},
		{"params: {users: 1}\nops: '{users}'", "user=2", "unknown parameter 'user'; did you mean 'users'?"},
		{"params: {a: 'env:UNSET'}\nops: '{a}'", "", "UNSET is not set"},
		{"ops: TEMPLATE(a)", "", "has no default"},
		{"ops: x", "m*.rate=1 *n.rate=2", "ambiguous"},
		{"ops: x", "q*.rate=1", "matches no phase"},
		{"phases: {p: {ops: x}}", "duration=1s", "PHASE.duration"},
		{"ops: x", "scenario=other", "'other' is unknown"},
		{"ops: x", "adapter=htp", "did you mean 'http'?"},
		{"ops: x", "seq=random", "unknown sequencer"},
		{"ops: x", "tags=a:b", "matched no ops"},
		{"ops: x", "errors=(:stop", "in 'errors'"},
		{"ops: x", "errors=wran", "did you mean 'warn'?"},
		{"ops: x", "tries=0", "from 1 to"},
		{"ops: {a: {stmt: x, ratio: 0}}", "", "ratio of 0"},
		{"ops: {a: {stmt: x, ratio: 2M}}", "", "from 0 to 1000000"},
		{"ops: {a: {copy: t, columns: [a]}, b: x}", "", "only op"},
		{"ops: {a: {stmt: x, capture: {count: /n}}}", "", "cannot be called 'count'"},
		{"phases: {p: {ops: x, tags: 'a:b'}}", "", "'tags' cannot go with 'ops'"},
		{"phases: {p: {ops: x, thresholds: p99 < 50}}", "", "a time such as 50ms"},
		{"phases: {p: {ops: x, thresholds: b.p99 < 5s}}", "", "has no op 'b'"},
		{"phases: {p: {ops: x, for_each: 'a in {nope}'}}", "", "unresolved placeholder {nope}"},
		{"ops: x\nscenarios: {default: [mian]}", "", "did you mean 'main'?"},
		{"ops: x\nscenarios: {a: [scenario: b], b: [scenario: a]}", "", "a -> b -> a"},
	} {
		_, err := tryLoad(c.src, strings.Fields(c.arg)...)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestParams(t *testing.T) {
	for _, c := range []struct {
		declared, arg string
		want          any
	}{
		{"7", "", uint64(7)},
		{"100M", "", uint64(100_000_000)},
		{"18446744073709551615", "", uint64(1<<64 - 1)},
		{"1", "p=1.5ki", uint64(1536)},
		{"1", "p=010", "010"},
		{"2.0", "", 2.0},
		{"-3", "", int64(-3)},
		{"word", "p=5k", "5k"},
		{"true", "", true},
		{"[a, 2]", "", "a,2"},
		{"'env:SET'", "", "12345"},
		{"'env:UNSET'", "p=given", "given"},
		{"TEMPLATE(n,4)", "", uint64(4)},
		{"TEMPLATE(n,4)", "n=5", uint64(5)},
	} {
		w := load(t, "params:\n  p: "+c.declared+"\nops: '{p}'", strings.Fields(c.arg)...)
		assert.Equal(t, c.want, w.Params["p"], c)
	}
}

func TestSavedFormsAgree(t *testing.T) {
	const src = "bindings: |\n  a := 1\nops:\n  x: &x {stmt: '{a}', ratio: 2}\n  y: {<<: *x, ratio: 1}\n"
	clean := load(t, src)
	assert.Equal(t, []int{0, 1, 0}, firstPhase(clean).Stanza)
	saved := load(t, "\uFEFF"+strings.ReplaceAll(src, "\n", "\r\n"))
	saved.Source = src
	assert.Equal(t, clean, saved)
}

func TestSequencers(t *testing.T) {
	for seq, want := range map[string][]int{"bucket": {0, 1, 0, 1, 0, 0}, "concat": {0, 0, 0, 0, 1, 1}, "interval": {0, 1, 0, 0, 1, 0}} {
		assert.Equal(t, want, firstPhase(load(t, "ops: [{stmt: a, ratio: 4}, {stmt: b, ratio: 2}]", "seq="+seq)).Stanza, seq)
	}
}

func TestSweeps(t *testing.T) {
	for form, want := range map[string]string{
		"'a in 1,2', where: '{a} > 1', order: lex/1": "a in 1,2 where {a} > 1 order lex/1",
		"{a: [1, 2], b: '1..3'}":                     "a in 1,2, b in 1..3",
		"['a in 1,2', 'b in x']":                     "a in 1,2, b in x",
		"['a in 1,2', 'a in 7']":                     "[for a in 1,2, for a in 7]",
	} {
		w := load(t, "ops: x\nscenarios: {default: [{phases: [main], for: "+form+"}]}", "a=2")
		assert.Equal(t, want, w.Root.Children[0].ForEach.Value)
		assert.Equal(t, map[string]string{"a": "2"}, w.Pins)
	}
}

func TestSettingsAndSecrets(t *testing.T) {
	const src = `
params: {adapter: http, port: 80, timeout: 9, api_token: tok-tok, dsn: "postgres://u:p%40ss@db/x", keyspace: shop}
phases:
  p:
    base_url: "http://localhost:{port}"
    ops:
      a: {uri: "/{keyspace}", headers: {Authorization: Bearer sesame, X-T: "{api_token}"}, params: {timeout: 1}}
      b: {adapter: postgres, stmt: x}
`
	w := load(t, src, "port=81")
	ops := firstPhase(w).Ops
	assert.Equal(t, map[string]string{"base_url": "http://localhost:81", "timeout": "1"}, ops[0].Settings)
	assert.Equal(t, map[string]string{"dsn": "postgres://u:p%40ss@db/x", "timeout": "9"}, ops[1].Settings)
	assert.Equal(t, "*** *** *** *** shop", w.Redact("tok-tok sesame p@ss p%40ss shop"))
	assert.NotContains(t, w.Errorf(5, "here").Error(), "tok-tok")

	_, err := tryLoad("params: {password: hunter2, unused: 1}\nops: '{password}'")
	require.ErrorContains(t, err, "never used")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestPolicies(t *testing.T) {
	op := firstPhase(load(t, "ops: x", "errors=Timeout,HttpStatus5..:retry(2),warn;Verify:ignore")).Ops[0]
	assert.Equal(t, 3, op.TriesFor("Timeout"))
	assert.Equal(t, "warn", verbs(op, "HttpStatus503"))
	assert.Empty(t, verbs(op, "VerifyFailed"))
	assert.Equal(t, "stop", verbs(op, "HttpStatus404"))
	assert.Equal(t, "stop warn", verbs(firstPhase(load(t, "ops: x")).Ops[0], "Any"))

	p := firstPhase(load(t, "phases: {p: {ops: {a: x}, thresholds: [errors < 1%, a.p99 < 1.5s, rate > 2k]}}"))
	assert.Empty(t, verbs(p.Ops[0], "Any"))
	assert.Equal(t, []plan.Threshold{
		{Rule: "errors < 1%", Metric: plan.ErrorPercent, Limit: 1},
		{Rule: "a.p99 < 1.5s", Op: "a", Percentile: 99, Limit: 1500},
		{Rule: "rate > 2k", Metric: plan.AchievedRate, Above: true, Limit: 2000},
	}, p.Thresholds)
}

func verbs(op *plan.Op, errorName string) string {
	stop, warn := op.Policy(errorName)
	return strings.TrimSpace(map[bool]string{true: "stop"}[stop] + map[bool]string{true: " warn"}[warn])
}
