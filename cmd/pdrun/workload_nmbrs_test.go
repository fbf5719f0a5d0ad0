package main

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDisplayKeysGetOneWarning(t *testing.T) {
	got := pdrun(t, "", "run", tempFile(t, "w.yaml", `report: {a: b}
phases: {p: {checkpoint: idempotent, status_metrics: [x], ops: {a: {stmt: a, memo: m, readout: visible}, b: {stmt: b, memo: {after: m}}}}}`))
	assert.Equal(t, "a\nb\n", got.stdout)
	assert.Equal(t, 1, strings.Count(got.stderr, "warning:"))
	assert.Contains(t, got.stderr, "w.yaml:1:1: keys for nmbrs's display and sessions have no effect here: checkpoint, memo, readout, report, status_metrics\n")
}

func TestKeysThatWouldChangeARunAreRefusedByName(t *testing.T) {
	for place, keys := range map[string]string{
		"{ops: x, KEY: 1}":                               "wrappers op driver",
		"phases: {p: {ops: x, KEY: 1}}":                  "interval repeat loop_scope iter_scope checkpoint optimize wrappers",
		"phases: {p: {ops: x, poll: {KEY: 1}}}":          "require",
		"{ops: x, scenarios: {a: [{KEY: 1}]}}":           "scenarios for_combinations",
		"{ops: x, stop_when: [{when: ok, KEY: 1}]}":      "at pulse trigger",
		"ops: {a: {stmt: x, poll: {until: ok, KEY: 1}}}": "on_timeout",
		"ops: {a: {stmt: x, verify: [{KEY: 1}]}}":        "is contains",
		"ops: {a: {stmt: x, KEY: 1}}": "traverse daemon daemon_cancel_grace_ms while rate wrappers space instrument start-timers stop-timers " +
			"strict poll_interval_ms timeout_ms poll_metric_name emit batch max_batch_size batchtype statement statements ops operations",
	} {
		for key := range strings.FieldsSeq(keys) {
			got := pdrun(t, "", "check", tempFile(t, "w.yaml", strings.Replace(place, "KEY", key, 1)))
			assert.NotEqual(t, statusOK, got.status, key)
			assert.Contains(t, got.stderr, "the key '"+key+"' is not supported")
		}
	}
	assert.Equal(t, `{"id":1,"rate":5}`, linesSent(t, tempFile(t, "w.yaml", "ops: {a: {id: 1, rate: 5}}"), "format=jsonl"))
}

func TestRulesEndASweepOrTheRun(t *testing.T) {
	const phases = "\nphases: {p: {cycles: 2, ops: 'p{k}'}, q: {ops: q}}"
	const sweep = "\nscenarios: {default: [{for: 'k in 1, 2, 3, 1', phases: p, KEYS}, q]}" + phases
	with := func(keys string) string { return strings.Replace(sweep, "KEYS", keys, 1) }
	for source, want := range map[string]string{
		with("continue_if: k < 3"):                                   "p1; p1; p2; p2; q",
		with("continue_if: k > 1"):                                   "q",
		with("continue_if: {when: k < 2, each: workload}"):           "p1; p1",
		"stop_when: [{when: children_done >= 2}]" + with(""):         "p1; p1; p2; p2",
		"params: {n: 5}\nstop_when: 'cycles_total > {n}'" + with(""): "p1; p1; p2; p2; p3; p3",
		"bindings: 'shared n := 0'\nphases: {p: {for: k in 1..9, continue_if: n < 3, bindings: 'n := n + k', ops: 'p{k}'}}": "p1; p2",
		"scenarios: {default: [{do_while: i > 0, counter: i, phases: p}, q]}\nphases: {p: {ops: p}, q: {ops: q}}":           "q",
	} {
		assert.Equal(t, want, linesSent(t, tempFile(t, "w.yaml", source)), source)
	}
	for source, want := range map[string]string{
		"stop_when: [{when: children_total == 1, effect: fail}]": "w.yaml:1:20: the run was stopped, since children_total == 1",
		"stop_when: [{when: cycles_total == 2, each: phase}]":    "stopped: cycles_total == 2",
	} {
		got := pdrun(t, "", "run", tempFile(t, "w.yaml", source+with("")))
		assert.NotEqual(t, statusOK, got.status)
		assert.Equal(t, "p1\np1\n", got.stdout)
		assert.Contains(t, got.stderr, want)
	}
	for _, source := range []string{"stop_when: nope > 1" + with(""), with("continue_if: nope > 1")} {
		assert.Contains(t, pdrun(t, "", "check", tempFile(t, "w.yaml", source)).stderr, "unknown wire: 'nope'")
	}
}

func TestABlockHasItsOwnSettings(t *testing.T) {
	file := tempFile(t, "w.yaml", `params: {concurrency: 4}
blocks: {ddl: {params: {concurrency: 1, rate: 5000}, ops: a}, bulk: {ops: b}, wide: {params: {concurrency: 6}, ops: c}}
phases: {ddl: {tags: "block:ddl"}, bulk: {tags: "block:bulk"}, wide: {tags: "block:wide"}, same: {tags: "block:bulk|wide", concurrency: 6}}`)
	to := filepath.Join(t.TempDir(), "r.json")
	got := pdrun(t, "", "run", file, "--report", to)
	require.Equal(t, statusOK, got.status, got.stderr)
	var fibers []int
	for _, p := range readReport(t, to).Phases {
		fibers = append(fibers, p.Concurrency)
		assert.Equal(t, p.Name == "ddl", p.TargetRate > 0)
	}
	assert.Equal(t, []int{1, 4, 6, 6}, fibers)

	for _, key := range []string{"concurrency", "rate"} {
		mixed := tempFile(t, "w.yaml", "blocks: {a: {ops: a}, b: {params: {"+key+": 500}, ops: b}}")
		got = pdrun(t, "", "run", mixed)
		assert.NotEqual(t, statusOK, got.status)
		assert.Contains(t, got.stderr, "the phase 'main' has one '"+key+"', but its blocks 'b' and 'a' differ in it")
	}
}

func TestCheckTakesEachScenarioOfAFileThatNeedsOne(t *testing.T) {
	const scenarios = "scenarios: {a: [{for: 'k in 1, 2', phases: p}], b: [{set: {k: 3}, phases: p}]"
	file := tempFile(t, "w.yaml", scenarios+"}\nphases: {p: {ops: '{k}'}}")
	checked, ran := pdrun(t, "", "check", file), pdrun(t, "", "run", file)
	assert.Equal(t, statusOK, checked.status, checked.stderr)
	assert.Contains(t, checked.stderr, "runs only with scenario=NAME, so each was checked: a, b")
	assert.NotEqual(t, statusOK, ran.status)
	assert.Contains(t, ran.stderr, "choose one, as in scenario=a")

	for source, want := range map[string]string{
		scenarios + ", c: p}\nphases: {p: {ops: '{k}'}}":                 "in the scenario 'c'",
		scenarios + "}\nphases: {p: {ops: '{k}'}, q: {ops: '{{nope}}'}}": "unknown wire",
	} {
		got := pdrun(t, "", "check", tempFile(t, "w.yaml", source))
		assert.NotEqual(t, statusOK, got.status, source)
		assert.Contains(t, got.stderr, want)
	}
}

func TestRepliesAreJudgedInNmbrsForms(t *testing.T) {
	const poll = "poll: {json_path: /v, timeout_ms: 1}, result-body: "
	for op, want := range map[string]string{
		`result-body: {status: 200}, verify: [{field: status, eq: "200"}], strict: true`:         "",
		`result-body: {rows: [{n: 7}]}, verify: [{field: n, eq: "{{3 + 4}}"}]`:                   "",
		`result-body: [{n: 3}], verify: [{field: n, gte: 3}, {field: n, lte: 3}, {min_rows: 1}]`: "",
		`result-body: {status: 500}, verify: [{field: status, eq: 200}]`:                         "VerifyFailed",
		`result-body: {other: 1}, verify: [{field: n, lte: 5}]`:                                  "VerifyFailed",
		`result-body: [{n: 3}], verify: [{field: n, gte: 3}, {min_rows: 2}]`:                     "VerifyFailed",
		`result-body: abc, verify: body == "abc"`:                                                "", `result-body: abc, verify: body != "abc"`: "VerifyFailed",
		poll + "{v: []}": "", poll + "{v: 0}": "", poll + "{v: null}": "",
		poll + "{v: [0]}": "PollTimeout", poll + "{v: 2}": "PollTimeout", poll + "{w: [0]}": "PollTimeout",
	} {
		got := pdrun(t, "", "run", tempFile(t, "w.yaml", "adapter: testkit\nops: {a: {"+op+"}}"))
		assert.Equal(t, want == "", got.status == statusOK, op+got.stderr)
		assert.Contains(t, got.stderr, want)
	}
}

func TestAPhaseThatPollsInVainFails(t *testing.T) {
	file := tempFile(t, "w.yaml", `params: {errors: counter, most: 3, limit: 1}
phases:
  wait: {poll: {until: poll_count == most, interval_ms: 1, timeout_ms: "{limit}"}, ops: look}
  next: {ops: next}`)
	assert.Equal(t, "look; look; look; next", linesSent(t, file, "limit=60000"))
	got := pdrun(t, "", "run", file, "limit=1", "most=0")
	assert.NotEqual(t, statusOK, got.status)
	assert.NotContains(t, got.stdout, "next")
}

func TestAHoleMayTakeAnyType(t *testing.T) {
	assert.Equal(t, "0 {other:*}", linesSent(t, tempFile(t, "w.yaml", "ops: '{cycle:*} {other:*}'")))
}

func TestAnotherAdaptersHostSparesAnAbsoluteURI(t *testing.T) {
	s := newTarget(t, httptest.NewServer)
	const params = "params: {adapter: http, host: db1}\n"
	linesSent(t, tempFile(t, "w.yaml", params+"ops: {a: {uri: '"+s.URL+"/a'}}"))
	assert.Equal(t, map[string]int{"/a": 1}, s.take())
	assert.Contains(t, pdrun(t, "", "check", tempFile(t, "w.yaml", params+"ops: {a: {uri: /a}}")).stderr, "'base_url' must be like")
}
