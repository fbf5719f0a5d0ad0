//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultsGiveStatusThreeHereAndOnWorkers(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int64
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/hang":
			<-r.Context().Done()
		case r.URL.Path == "/refuse", attempts.Add(1)%2 == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer s.Close()
	path := tempFile(t, "w.yaml", `params: {adapter: http}
phases:
  hangs: {rate: 100, duration: 50ms, grace: 100ms, ops: {get: {uri: /hang}}}
  refused: {cycles: 3, errors: counter, ops: {get: {uri: /refuse}}}
  flaky: {cycles: 2, tries: 3, ops: {get: {uri: /flaky}}}
  unmeasured: {cycles: 2, warmup: 1h, errors: counter, ops: {get: {uri: /refuse}}}`)
	for _, where := range [][]string{nil, {"--workers", startWorker(t).addr}} {
		data := tempFile(t, "r.json", "")
		args := append([]string{"run", path, "base_url=" + s.URL, "--report", data}, where...)
		got := pdrunProcess(t, append(args, "--phase", "hangs,refused,flaky")...)
		require.Equal(t, statusMissed, got.status, got.stderr)
		assert.Contains(t, got.stderr, "FAILED: hangs: the grace ran out")
		assert.Contains(t, got.stderr, "FAILED: refused: no op succeeded")
		phases := readReport(t, data).Phases
		assert.Equal(t, []uint64{5, 2}, []uint64{phases[0].Errors, phases[2].Retries})
		assert.True(t, phases[2].Held())

		got = pdrunProcess(t, append(args, "--phase", "unmeasured")...)
		assert.Equal(t, statusFailure, got.status, got.stderr)
		assert.Contains(t, got.stderr, "nothing was measured")
	}
}

func TestFalsePasses(t *testing.T) {
	t.Parallel()
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refuse" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		if r.URL.Path == "/accepted" {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		if r.URL.Path == "/empty" {
			return
		}
		if r.URL.Path == "/moved" {
			w.Header().Set("Location", "/?a=b c")
			w.WriteHeader(http.StatusFound)
		}
		_, _ = w.Write([]byte(`{"zero": "0.00", "price": "1.50", "n": 1.5, "word": "02134"}`))
	}))
	defer s.Close()
	const (
		refused = `ops: {a: {uri: /}, b: {uri: /refuse}}`
		unsent  = `errors: counter, ops: {a: {uri: /, capture: {id: /absent}}, b: {uri: "/{id}"}}`
	)
	verify := func(condition string) string {
		return `ops: {a: {uri: /, capture: {zero: /zero, price: /price, n: /n, word: /word}, verify: '` + condition + `'}}`
	}
	for phase, want := range map[string]int{
		`errors: "retry(1)", ` + refused:                               statusFailure,
		`errors: "retry(1),counter", ` + refused:                       statusOK,
		`errors: "retry(1)", thresholds: ["errors < 60%"], ` + refused: statusOK,

		`thresholds: ["a.p99 < 1h", "a.rate > 0", "b.errors < 2"], ` + unsent: statusOK,
		`thresholds: ["b.p99 < 1h"], ` + unsent:                               statusMissed,
		`thresholds: ["b.rate > 0"], ` + unsent:                               statusMissed,

		`errors: "HttpStatus[0-9]{1,3}:stop;.*:counter", ` + refused: statusFailure,

		`ops: {a: {uri: /, capture: {n: "/absent:count"}, verify: n == 0}}`:           statusFailure,
		`ops: {a: {uri: /, capture: {n: "/absent:sum(x)"}, verify: n == 0}}`:          statusFailure,
		`ops: {a: {uri: /, poll: {json_path: /absent, interval: 1ms, timeout: 5ms}}}`: statusFailure,
		`ops: {a: {uri: /empty, verify: [{min_rows: 1}]}}`:                            statusFailure,
		`ops: {a: {uri: /accepted, poll: {interval: 1ms, timeout: 5ms}}}`:             statusFailure,
		`ops: {a: {uri: /accepted, verify: count == null}}`:                           statusOK,
		`ops: {a: {uri: /moved}}`:                                                     statusOK,

		`ops: {a: {uri: /, ratio: 2, if: cycle == 0, capture: {n: /n}}, b: {uri: "/{n}", ratio: 2}}`:             statusFailure,
		`ops: {a: {uri: /, capture: {n: /n}}, a2: {uri: /, if: cycle == 0, capture: {n: /n}}, b: {uri: "/{n}"}}`: statusOK,

		`bindings: "extern n: dyn = 1", seq: concat, ops: {a: {uri: /, ratio: 2, if: cycle == 0, capture: {n: /n}}, b: {uri: "/{n}"}}`: statusFailure,

		verify(`word < 3000`):  statusOK,
		verify(`price > zero`): statusOK,
		verify(`zero != 0`):    statusFailure,
		verify(`1.5 != price`): statusFailure,
		verify(`price == n && price > 1 && 2 > price && word != 2134 && price != "1.5" && n != "1.50" && price != quoted`): statusOK,
	} {
		path := tempFile(t, "w.yaml", "params: {adapter: http, quoted: '1.5'}\nbindings: used := quoted\nphases: {p: {"+phase+"}}")
		got := pdrun(t, "", "run", path, "base_url="+s.URL)
		assert.Equal(t, want, got.status, "%s\n%s", phase, got.stderr)
		assert.Equal(t, want == statusFailure, strings.Contains(got.stderr, "error: phase 'p', op "), got.stderr)
	}
}

func TestDryRunLeavesTheReportAlone(t *testing.T) {
	t.Parallel()
	data := tempFile(t, "r.json", "earlier")
	got := pdrun(t, "", "run", tempFile(t, "w.yaml", "ops: hello"), "--dry-run", "--report", data)
	assert.Equal(t, statusOK, got.status)
	assert.Contains(t, got.stderr, "a dry run writes no report")
	kept, err := os.ReadFile(data)
	require.NoError(t, err)
	assert.Equal(t, "earlier", string(kept))
}

func TestKeysTakeNoWires(t *testing.T) {
	t.Parallel()
	show := func(field string) result {
		return pdrun(t, "", "run", tempFile(t, "w.yaml", "ops: {a: {method: POST, uri: /, "+field+"}}"),
			"adapter=http", "base_url=http://127.0.0.1:1", "--dry-run")
	}
	for _, field := range []string{`body: {a: [{"{cycle}": 1}]}`, `form: {"qty[{cycle}]": 1}`, `multipart: {"{{cycle + 1}}": x}`} {
		assert.Contains(t, show(field).stderr, "a key cannot hold a wire", field)
	}
	assert.Contains(t, show(`body: {'{{"{"}}cycle}': 1, "a{3}": 2}`).stdout, `{"{cycle}":1,"a{3}":2}`)
}

func TestBodiesAsTheyAreShown(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		`bindings: "x := null", body: {x: "{{to_json(x)}}"}`:                        `{"x":null}`,
		`bindings: "x := if(cycle == 0, null, 0.5)", body: '[{{to_json(x)}}]'`:      `[null]`,
		`form: {"user[password]": hunter2, "user[password_confirmation]": hunter3}`: "user%5Bpassword%5D=***&user%5Bpassword_confirmation%5D=***",
		`content_type: text/plain, body: 'data[user]={"password":"x{cycle}yz"}'`:    `data[user]={"password":"***"}`,
		`form: {"sort[key]": price, "opts[bypass]": cache}`:                         "sort%5Bkey%5D=price&opts%5Bbypass%5D=cache",
		`form: {"user[pw]": "x{cycle}yz", "user[name]": ann}`:                       "user%5Bpw%5D=***&user%5Bname%5D=ann",
	} {
		got := pdrun(t, "", "run", tempFile(t, "w.yaml", "ops: {a: {method: POST, uri: /, "+fields+"}}"),
			"adapter=http", "base_url=http://127.0.0.1:1", "--dry-run")
		assert.Contains(t, got.stdout, want, got.stderr)
	}
}

func TestASettingUnderSetGetsAWarning(t *testing.T) {
	t.Parallel()
	check := func(phase string) string {
		return pdrun(t, "", "check", tempFile(t, "w.yaml", "scenarios: {default: [{set: {rate: 2}, phases: [p]}]}\nphases: {p: "+phase+"}")).stderr
	}
	assert.Contains(t, check("{ops: x}"), "nothing reads 'rate', and 'set' changes no setting")
	assert.Empty(t, check(`{rate: "{rate}", ops: x}`))
}
