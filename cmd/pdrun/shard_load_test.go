package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
)

// ledger is a server that keeps the path of each request, in order.
type ledger struct {
	url   string
	mu    sync.Mutex
	paths []string
}

func newLedger(t *testing.T) *ledger {
	t.Helper()
	l := &ledger{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		l.paths = append(l.paths, r.URL.Path)
		l.mu.Unlock()
		if r.URL.Path == "/slow" {
			time.Sleep(time.Second)
		}
		fmt.Fprint(w, `{"token": "abc", "n": 3}`)
	}))
	t.Cleanup(server.Close)
	l.url = server.URL
	return l
}

func (l *ledger) take() (paths []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	paths, l.paths = l.paths, nil
	return paths
}

// shard runs one, and gives its result and the path of its part.
func (l *ledger) shard(t *testing.T, file, share string, start time.Time, more ...string) (result, string) {
	t.Helper()
	part := filepath.Join(filepath.Dir(file), "part-"+strings.ReplaceAll(share, "/", "-")+".json")
	args := []string{"run", file, "adapter=http", "base_url=" + l.url, "--shard", share, "--report", part, "--phase-gap", "50ms"}
	return pdrun(t, "", slices.Concat(args, []string{"--start-at", start.Format(time.RFC3339Nano)}, more)...), part
}

// shards runs four at once, and merges their parts.
func (l *ledger) shards(t *testing.T, file string, start time.Time) (result, *report.Report) {
	t.Helper()
	var all sync.WaitGroup
	parts, merged := make([]string, 4), filepath.Join(t.TempDir(), "all.json")
	for i := range parts {
		all.Go(func() {
			var r result
			r, parts[i] = l.shard(t, file, fmt.Sprint(i, "/4"), start)
			assert.Zero(t, r.status, r.stderr)
		})
	}
	all.Wait()
	r := pdrun(t, "", slices.Concat([]string{"report", "merge", "--report", merged}, parts)...)
	require.FileExists(t, merged, r.stderr)
	return r, readReport(t, merged)
}

const shardedLoad = `
bindings: 'shared token := ""'
scenarios:
  default: [schema, login, {parallel: [steady, ramp, few]}, {for_each: "k in 1, 2", phases: [swept]}, visits]
phases:
  schema: {once: true, ops: {a: {uri: /schema}}}
  login: {ops: {a: {uri: /login, capture: {token: /token}}}}
  steady:
    {rate: 500, warmup: 50ms, duration: 200ms, concurrency: 6, ops: {a: {ratio: 3, uri: "/a/{cycle}/{token}"}, b: {uri: "/b/{cycle}"}}}
  ramp: {arrivals: poisson, concurrency: 3, stages: [{duration: 200ms, rate: 600}], ops: {a: {uri: "/ramp/{cycle}"}}}
  few: {cycles: 2, start: 7, rate: 100, concurrency: 8, ops: {a: {uri: "/few/{cycle}"}}}
  swept:
    bindings: "cursor row = range(0, 30)"
    rate: 300
    concurrency: 5
    ops: {a: {uri: "/swept/{k}/{row}"}}
  visits:
    {rate: 400, duration: 100ms, concurrency: 4, ordered: true, ops: {a: {uri: "/get/{cycle}", capture: {n: /n}}, b: {uri: "/put/{cycle}/{n}"}}}
`

func TestFourShardsSendTheOpsOfOneRun(t *testing.T) {
	t.Parallel()
	l, file, single := newLedger(t), tempFile(t, "w.yaml", shardedLoad), filepath.Join(t.TempDir(), "one.json")
	r := pdrun(t, "", "run", file, "adapter=http", "base_url="+l.url, "--report", single)
	require.Zero(t, r.status, r.stderr)
	want, one := l.take(), readReport(t, single)

	start := time.Now().Add(2 * time.Second).Truncate(time.Millisecond)
	r, all := l.shards(t, file, start)
	require.Zero(t, r.status, r.stderr)
	sent := l.take()
	assert.ElementsMatch(t, append(want, "/login", "/login", "/login"), sent)
	assert.Equal(t, "/schema", sent[0])

	require.Len(t, all.Phases, len(one.Phases))
	for _, p := range all.Phases {
		alone := one.Phases[slices.IndexFunc(one.Phases, func(o *report.Phase) bool { return o.Name == p.Name })]
		if p.Sharing == report.SharedOut {
			assert.Equal(t, alone.Count, p.Count, p.Name)
		}
		if p.Name == "steady" { // It follows the login's gap, and its own warm-up.
			assert.Equal(t, 6, p.Concurrency)
			assert.InDelta(t, 500, p.TargetRate, 1e-6)
			assert.WithinDuration(t, start.Add(100*time.Millisecond), p.Started, 2*time.Millisecond)
		}
	}
}

func TestPhasesKeepToTheTimetable(t *testing.T) {
	t.Parallel()
	l, start := newLedger(t), time.Now().Add(-time.Minute).Truncate(time.Millisecond)
	r, part := l.shard(t, tempFile(t, "w.yaml", `
scenarios: {default: [beside, timed, index, bounded, paced]}
phases:
  beside: {daemon: true, rate: 1, cycles: 1, timeout: 1h, ops: {a: {uri: /a}}}
  timed: {rate: 1, cycles: 1, duration: 1s, grace: 1s, errors: count, ops: {a: {uri: /a}}}
  index: {once: true, rate: 1, cycles: 1, duration: 1s, grace: 1h, ops: {a: {uri: /a}}}
  bounded: {rate: 2, cycles: 4, ops: {a: {uri: /a}}}
  paced: {rate: 1, cycles: 1, ops: {a: {uri: /a}}}`), "0/2", start)
	require.Zero(t, r.status, r.stderr)
	for i, want := range []time.Duration{0, 0, 2000, 3050, 5100} {
		assert.WithinDuration(t, start.Add(want*time.Millisecond), readReport(t, part).Phases[i].Started, 2*time.Millisecond, i)
	}
}

func TestADaemonLastsUntilALaterOncePhaseInEveryShard(t *testing.T) {
	t.Parallel()
	l, start := newLedger(t), time.Now().Add(time.Second)
	r, _ := l.shard(t, tempFile(t, "w.yaml", `phases: {beside: {daemon: true, rate: 10, concurrency: 2, ops: {a: {uri: /a}}},
  p: {cycles: 1, duration: 10ms, grace: 1s, ops: {a: {uri: /p}}}, drop: {once: true, ops: {a: {uri: /drop}}}}`), "1/2", start)
	assert.Zero(t, r.status, r.stderr)
	assert.Greater(t, time.Since(start), time.Second)
	assert.NotContains(t, l.take(), "/drop")
	assert.Contains(t, r.stderr, "0 not run")
}

func TestStagesOfConcurrencyAreTotals(t *testing.T) {
	t.Parallel()
	l := newLedger(t)
	_, all := l.shards(t, tempFile(t, "w.yaml", `phases: {p: {ops: {a: {uri: "/{cycle}", delay: 5ms}},
  stages: [{duration: 200ms, concurrency: 6}, {duration: 1s}]}}`), time.Now().Add(time.Second))
	sent := l.take()
	assert.Equal(t, 6, all.Phases[0].Concurrency)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(sent))), len(sent))
	assert.EqualValues(t, len(sent), all.Phases[0].Count)
}

func TestOnlyTheMergeJudgesThresholds(t *testing.T) {
	t.Parallel()
	l := newLedger(t)
	r, all := l.shards(t, tempFile(t, "w.yaml", `phases: {p: {cycles: 101, concurrency: 7, thresholds: ["p99 < 1ns"], ops: {a: {uri: "/{cycle}"}}}}`), time.Now())
	assert.Contains(t, r.stderr, "a threshold was missed")
	assert.EqualValues(t, 101, all.Phases[0].Count)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(l.take()))), 101)
}

func TestAnIdleShardDoesNotWaitOutATimeout(t *testing.T) {
	t.Parallel()
	l := newLedger(t)
	r, all := l.shards(t, tempFile(t, "w.yaml", `phases: {p: {cycles: 9, concurrency: 2, duration: 1h, timeout: 2h, ops: {a: {uri: /a}}}}`), time.Now())
	assert.Zero(t, r.status, r.stderr)
	assert.Equal(t, 2, all.Phases[0].Concurrency)
	assert.Len(t, l.take(), 9)
}

func TestALateShardSaysSoAndHidesNoOp(t *testing.T) {
	t.Parallel()
	l, start := newLedger(t), time.Now().Add(-time.Minute)
	file := tempFile(t, "w.yaml", `phases: {p: {rate: 100, duration: 1s, grace: 1h, concurrency: 2, ops: {a: {uri: "/{cycle}"}}}}`)
	r, part := l.shard(t, file, "1/2", start)
	require.Zero(t, r.status, r.stderr)
	assert.Regexp(t, `shard 1/2 started it 1m.*s late`, r.stderr)
	figures := readReport(t, part)
	assert.GreaterOrEqual(t, figures.Shard.LateSeconds, 60.0)
	assert.Greater(t, figures.Phases[0].Response.P50, 59_000.0)
	assert.Len(t, l.take(), 50)

	r, _ = l.shard(t, file, "1/2", start)
	assert.Contains(t, r.stderr, "a retry would send its ops again")
	assert.Empty(t, l.take())

	_, part = l.shard(t, file, "0/2", start, "p.grace=1s")
	p := readReport(t, part).Phases[0]
	assert.Equal(t, []uint64{0, 50}, []uint64{p.Count, p.Missed})
	assert.Empty(t, l.take())
}

func TestAShardThatIsRunningOrWasKilledIsNotStartedAgain(t *testing.T) {
	t.Parallel()
	l, start := newLedger(t), time.Now()
	file := tempFile(t, "w.yaml", `phases: {p: {ops: {a: {uri: "/{cycle}"}}}}`)
	var second result
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { second, _ = l.shard(t, file, "0/2", start) }))
	first, part := (&ledger{url: server.URL}).shard(t, file, "0/2", start)
	server.Close()
	require.Zero(t, first.status, first.stderr)
	assert.Contains(t, second.stderr, "is running or was killed")
	assert.Empty(t, l.take())
	left, err := filepath.Glob(part + "*")
	require.NoError(t, err)
	assert.Equal(t, []string{part}, left)
}

func TestThePhaseLimitPlacesAndBoundsPhasesOfNoKnownLength(t *testing.T) {
	t.Parallel()
	l, start := newLedger(t), time.Now().Add(time.Second).Truncate(time.Millisecond)
	file := tempFile(t, "w.yaml", `phases: {load: {ops: {a: {uri: /a}}}, read: {cycles: 3, ops: {a: {uri: /slow}}}}`)
	r, part := l.shard(t, file, "0/2", start, "--phase-limit", "1500ms")
	assert.Contains(t, r.stderr, "phase 'read' failed: stopped: it ran past its timeout of 1.5s")
	assert.WithinDuration(t, start.Add(1550*time.Millisecond), readReport(t, part).Phases[1].Started, 2*time.Millisecond)
}

func TestTheExamplesRunInShards(t *testing.T) {
	t.Parallel()
	for _, args := range []string{
		"ycsb.yaml scenario=load", "ycsb.yaml scenario=a", "ycsb.yaml scenario=e", "cassandra.yaml --phase-limit 1m",
		"bank.yaml --phase-limit 1m", "wallets.yaml --phase-limit 1m", "tpcc.yaml --phase-limit 1m",
	} {
		r := pdrun(t, "", strings.Fields("run ../../testdata/examples/"+args+" --dry-run --shard 0/3 --start-at 1999999999")...)
		assert.Zero(t, r.status, "%s: %s", args, r.stderr)
	}
}

func TestPartsWhoseEnvironmentsGaveOtherSchedulesAreNotMerged(t *testing.T) {
	l, start := newLedger(t), time.Now()
	file := tempFile(t, "w.yaml", `{params: {n: "env:SHARD_CYCLES"}, phases: {p: {cycles: "{n}", concurrency: 2, ops: {a: {uri: /a}}}}}`)
	args := []string{"report", "merge"}
	for i, n := range []string{"8", "12"} {
		t.Setenv("SHARD_CYCLES", n)
		r, part := l.shard(t, file, fmt.Sprint(i, "/2"), start)
		require.Zero(t, r.status, r.stderr)
		args = append(args, part)
	}
	r := pdrun(t, "", args...)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.stderr, "it has other cycles")
}

func TestOncePhasesMustEndByTheStartTime(t *testing.T) {
	t.Parallel()
	l := newLedger(t)
	file := tempFile(t, "w.yaml", `phases: {schema: {once: true, cycles: 2, ops: {a: {uri: /slow}}}, p: {ops: {a: {uri: /p}}}}`)
	for _, wait := range []time.Duration{-time.Second, 1900 * time.Millisecond} {
		r, _ := l.shard(t, file, "0/2", time.Now().Add(wait))
		assert.Equal(t, 1, r.status)
		assert.Regexp(t, "the 'once' phases (must end before|ended .* after) the start time", r.stderr)
		sent := l.take()
		assert.NotContains(t, sent, "/p")
		assert.True(t, wait > 0 || sent == nil)
	}
}

func TestWhatNeedsACoordinatorIsRefused(t *testing.T) {
	const op, login = `ops: {a: {uri: /a}}`, `login: {ops: {a: {uri: /login, capture: {n: /n}}}}`
	const shared, clock = "bindings: 'shared n := 1'\n", "bindings: 'const t := current_epoch_millis()'\n"
	l := newLedger(t)
	for _, c := range []struct{ src, want, flags string }{
		{`phases: {p: {duration: 1s, search: {rate: 1..9}, thresholds: ["p99 < 1s"], ` + op + `}}`, "each step of phase 'p'", ""},
		{`phases: {p: {stop_when: ["errors > 1"], ` + op + `}}`, "rule to stop early", ""},
		{"stop_when: [{when: children_failed > 0}]\nphases: {p: {" + op + "}}", "its 'stop_when'", ""},
		{`phases: {p: {metrics: {m: cycles_total}, ` + op + `}}`, "its metric 'm'", ""},
		{`phases: {load: {` + op + `}, p: {` + op + `}}`, "have finished phase 'load'", ""},
		{`phases: {p: {for_each: "_k in 1, 2", ` + op + `}}`, "have finished phase 'p'", ""},
		{`phases: {load: {rate: 5, cycles: 1, ` + op + `}, p: {once: true, ` + op + `}}`, "before it; set --phase-limit", ""},
		{`phases: {p: {duration: 1s, ` + op + `}, index: {once: true, rate: 5, ` + op + `}, q: {` + op + `}}`, "have finished phase 'index'", ""},
		{`phases: {p: {rate: 5, stages: [{duration: 1s, concurrency: 4}], ` + op + `}}`, "stages of concurrency", ""},
		{`phases: {p: {ops: {a: {uri: "/{{counter()}}"}}}}`, "reads counter()", ""},
		{`phases: {p: {ops: {a: {uri: "/{{thread_id()}}"}}}}`, "reads thread_id()", ""},
		{`phases: {p: {cycles: "{{random_range(1, 9)}}", ` + op + `}}`, "depends on random_range()", ""},
		{clock + `phases: {p: {ops: {a: {uri: "/{t}"}}}}`, "reads 't', which each shard would fix", ""},
		{clock + `phases: {p: {start: "{t}", ` + op + `}}`, "depends on current_epoch_millis()", ""},
		{shared + `phases: {p: {ops: {a: {uri: /a, bindings: "n := n + 1"}}}}`, "keeps a count", ""},
		{shared + `phases: {p: {ops: {a: {uri: /a, result: "n := n + count"}}}}`, "keeps a count", ""},
		{shared + `phases: {` + login + `, p: {rate: "{n}", ` + op + `}}`, "the shared wire 'n', which 'login' writes", ""},
		{shared + `phases: {` + login + `, p: {bindings: "cursor c = range(0, n)", ` + op + `}}`, "'n'", ""},
		{shared + `phases: {` + login + `, p: {for_each: "_k in 0..n", duration: 1s, ` + op + `}}`, "the shared wire 'n'", ""},
		{shared + `phases: {` + login + `, p: {for_each: "k in 1, 2", continue_if: k < n, duration: 1s, ` + op + `}}`, "the shared wire 'n'", ""},
		{shared + "scenarios: {default: [{do_while: n < 3, phases: [login]}]}\nphases: {" + login + "}", "the shared wire 'n'", ""},
		{shared + `phases: {` + strings.Replace(login, "{", "{once: true, ", 1) + `, p: {ops: {a: {uri: "/{n}"}}}}`, "only shard 0 would have", ""},
		{shared + `phases: {` + strings.Replace(login, "{", "{concurrency: 8, duration: 1s, ", 1) + `}`, "all of its load", ""},
		{`phases: {p: {` + op + `}}`, "--workers cannot go with --shard", "--workers " + strings.TrimPrefix(l.url, "http://")},
		{`phases: {p: {` + op + `}}`, "--ui cannot go with --shard", "--ui 127.0.0.1:0"},
		{`phases: {p: {` + op + `}}`, "want one time for all shards", "--start-at 09:00"},
	} {
		r, _ := l.shard(t, tempFile(t, "w.yaml", c.src), "1/2", time.Now(), strings.Fields(c.flags)...)
		assert.NotZero(t, r.status, c.src)
		assert.Contains(t, r.stderr, c.want, c.src)
		assert.Empty(t, l.take(), c.src)
	}
}

func TestAShardsIdentityCoversItsFilesAndNoSecret(t *testing.T) {
	l, data := newLedger(t), tempFile(t, "d.csv", "id\n1\n")
	file := tempFile(t, "w.yaml", fmt.Sprintf("params: {password: hunter2-first}\nbindings: 'id := csv_field(cycle, %q, \"id\")'\n", data)+
		`phases: {p: {ops: {a: {uri: "/{id}/{password}"}}}}`)
	identity := func(more ...string) string {
		r, part := l.shard(t, file, "0/1", time.Now(), more...)
		require.Zero(t, r.status, r.stderr)
		return readReport(t, part).Shard.Identity
	}
	first := identity("password=hunter2-second")
	assert.Equal(t, first, identity("password=hunter2-third"))
	require.NoError(t, os.WriteFile(data, []byte("id\n2\n"), 0o600))
	assert.NotEqual(t, first, identity("password=hunter2-second"))
}

func TestShardsOfOtherParamsCannotShareAFolder(t *testing.T) {
	file, out := tempFile(t, "w.yaml", "params: {n: 10}\ntables: {users: {rows: '{n}', columns: {id: cycle}}}"), t.TempDir()
	write := func(share, n string) result { return pdrun(t, "", "run", file, n, "--out", out, "--shard", share) }
	r := write("0/2", "n=10")
	require.Zero(t, r.status, r.stderr)
	assert.Contains(t, write("1/2", "n=20").stderr, "holds users-0-of-2.csv, which was made from other params")
	assert.NoFileExists(t, filepath.Join(out, "users-1-of-2.csv"))
	assert.Zero(t, write("0/2", "n=20").status, "it replaces all that there is")
	assert.Zero(t, write("1/2", "n=20").status)
	for _, name := range []string{"users-0-of-2.csv", "users-1-of-2.csv"} {
		require.NoError(t, os.Remove(filepath.Join(out, name)))
	}
	assert.Zero(t, write("0/2", "n=30").status, "a mark without files counts for nothing")
	assert.Zero(t, write("1/2", "n=30").status)
}

func TestPartsOfATableAgreeOnTheirLayout(t *testing.T) {
	file := tempFile(t, "w.yaml", "tables: {a: {rows: 4, columns: {x: cycle, y: cycle + 1}}, b: {rows: 4, columns: {z: cycle}}}")
	out := t.TempDir()
	write := func(flags string) result {
		return pdrun(t, "", append([]string{"run", file, "--out", out}, strings.Fields(flags)...)...)
	}
	require.Zero(t, write("--shard 0/2 --tables a --outputs x,y").status)
	for _, other := range []string{"--outputs y,x", "--outputs x,y --delimiter ;", "--outputs x,y --spreadsheet"} {
		assert.Contains(t, write("--shard 1/2 --tables a "+other).stderr, "holds a-0-of-2.csv, which has other columns, or other settings", other)
		assert.NoFileExists(t, filepath.Join(out, "a-1-of-2.csv"))
	}
	assert.Zero(t, write("--shard 1/2 --tables b --delimiter ;").status, "another table may differ")
	assert.Zero(t, write("--shard 1/2 --tables a --emit jsonl").status, "and so may another format")
	assert.Zero(t, write("--shard 1/2 --tables a --outputs x,y").status)
}
