package reader

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestWarnings(t *testing.T) {
	const (
		two = "phases: {a: {ops: x}, b: {ops: x, rate: 9, concurrency: 2, cycles: 3}}"
		web = "phases: {p: {adapter: http, base_url: 'http://a', ops: {a: {uri: /}}}}"
		// Only the scenario 'other' reads n.
		split = "params: {n: 1}\nphases: {a: {ops: x}, b: {ops: '{n}'}}\nscenarios: {default: [a], other: [b]}"
	)
	for _, c := range []struct{ src, args, want string }{
		{two, "rate=1", "'rate' loses to the file's own value in the phase 'b': write b.rate=VALUE"},
		{two, "concurrency=1", "write b.concurrency=VALUE"},
		{two, "cycles=1", "write PHASE.cycles=VALUE, or '*.cycles=VALUE'"},
		{two, "*.rate=1 a.cycles=2 seq=concat errors=warn tries=2 format=json scenario=default tags=op", ""},
		{two, "rate=1 b.rate=2", ""},
		{two, "*.rate=1 a.rate=2 b.rate=2", "'*.rate' has no effect"},
		{two, "dsn=x", "no op uses it; the stdout adapter takes: format"},
		{two, "a.scenario=x", "has no effect"},
		{"ops: x", "cycles=1 rate=1 concurrency=2 duration=1s", ""},
		{"phases: {p: {ops: x, cycles: '{cycles}', rate: '{{rate * 2}}'}}\nparams: {rate: 1}", "cycles=1 rate=2", ""},
		{"params: {rate: 1}\n" + two, "", ""},
		{"params: {rate: 1}\n" + two, "rate=2", "write b.rate=VALUE"},
		{web, "base_url=http://b", "write p.base_url=VALUE"},
		{web, "adapter=stdout", "write p.adapter=VALUE"},
		{web, "host=http://b", "'host' has no effect"},
		{web, "p.adapter=stdout", "'base_url' is a setting of the http adapter"},
		{web, "p.base_url=http://b timeout=5", ""},
		{"params: {host: a}\n" + strings.Replace(web, "//a", "//{host}", 1), "host=b", ""},
		{split, "n=2", "nothing in the scenario reads it"},
		{split, "b.rate=2", "the scenario runs only the phase 'a'"},
		{split, "n=2 scenario=other", ""},
		{split, "b.n=2 scenario=other", ""},
		{"params: {n: 1}\nbindings: m := n\nphases: {p: {ops: '{m}'}}", "p.n=2", "write n=VALUE"},
		{"params: {n: 1}\nscenarios: {default: [{set: {n: 3}, phases: [p]}]}\nphases: {p: {ops: '{n}'}}", "n=2", "another value takes its place"},
		{"params: {t: 1s}\nphases: {p: {ops: x, thresholds: 'p99 < {t}'}}", "t=2s", ""},
		{"params: {k_1: 1}\nphases: {p: {ops: '{v}', for: 'k in 1, v in {k_{k}}'}}", "k_1=2", ""},

		{"params: {header: true}\n" + web, "", "'header' is a setting of the stdout adapter, which the workload does not use"},
		{"ops: {a: {stmt: x, params: {dsn: y}}}", "", "which the op 'a' does not use"},
		{"phases: {p: {ops: x, <<: {dsn: y}}}", "", "which the phase 'p' does not use"},
		{"params: {t: '${API_TOKEN}'}\nops: '{t}'", "", "write env:API_TOKEN"},
		{"params: {t: 'env:SET'}\nops: '${t}'", "", "the '$' before {t}"},
		{"params: {price: 5}\nops: '${price}'", "", ""},

		{"phases: {p: {ops: rate, for_each: 'rate in [5, 10]'}}", "", `give the phase 'rate: "{rate}"'`},
		{"phases: {p: {ops: x, for_each: 'rate in [5, 10]', rate: '{rate}'}}", "rate=5", ""},
		{"phases: {p: {ops: '{a}', for_each: {a: [1], b: [2]}}}", "", "nothing reads the sweep's 'b'"},
		{"phases: {p: {ops: '{b}', for_each: 'a in 1, b in 0..{a}, _turn in 0..3'}}", "", ""},
		{"phases: {p: {ops: x, for_each: ['a in 1', 'a in 2']}}", "", "nothing reads the sweep's 'a'"},
	} {
		got := errors.Join(load(t, c.src, strings.Fields(c.args)...).Warnings...)
		if c.want == "" {
			assert.NoError(t, got, "%+v", c)
		} else {
			assert.ErrorContains(t, got, c.want, "%+v", c)
		}
	}
}

func TestRefusalsShowTheFormThatWorks(t *testing.T) {
	const web, db = "phases: {p: {adapter: http, ops: {a: {uri: /}}, ", "params: {adapter: postgres}\nops: x"
	for _, c := range []struct{ src, arg, want string }{
		{web + "headers: {A: b}}}", "", "HTTP headers go in each op"},
		{web + "header: {A: b}}}", "", "which the phase 'p' does not use; HTTP headers go in each op"},
		{web + "dsn: x}}", "", "the http adapter takes: base_url"},
		{web + "separator: x}}", "", "there are: adapter, arrivals, base_url, bindings"},
		{web + "uri: x}}", "", "it belongs to an op"},
		{web + "base_url: '${BASE}'}}", "", "env:BASE"},
		{web + "rate: [20, 50]}}", "", `'for_each: rate in 20,50' and 'rate: "{rate}"'`},
		{web + "sweep: {rate: [1]}}}", "", "for_each: rate in"},
		{web + "}}", "url=x", "the http adapter takes: base_url, host, timeout; any run takes: scenario"},
		{db, "database_url=x", "unknown parameter 'database_url'; the postgres adapter takes: dsn, timeout;"},
		{db, "dns=x", "did you mean 'dsn'?"},
		{web + "bindings: users.polydat}}", "", "in a module"},
		{web + "bindings: {file: ./users.polydat}}}", "", "in a module"},
		{web + "bindings: [users.polydat]}}", "", "in a module"},
		{web + `bindings: 'include "users.polydat"'}}`, "", "in a module"},
		{"include: users.polydat\nops: x", "", "in a module"},
		{"bindings: '// extern n: u64'\nops: x", "n=1", "unknown parameter 'n'"},
		{"bindings: 'extern n: u64'\nops: {a: {stmt: x, capture: {n: /n}}}", "n=1", "unknown parameter 'n'"},
		{"bindings: 'extern users: u64'\nops: x", "user=1", "did you mean 'users'?"},
		{"phases: {a: {ops: x}, b: {ops: '{k}', for: k in 1}}\nscenarios: {default: [a]}", "k=1", "runs no sweep or loop over it"},
		{"phases: {a: {ops: x}, b: {ops: x}}\nscenarios: {default: [a]}", "b.duration=1s", "runs only the phase 'a'"},
		{"params: {t: 'env:UNSET'}\nops: '{t}'", "", "or give t=VALUE"},
		{web + "thresholds: errors == 0}}", "", "write 'errors <= 0'"},
		{web + "thresholds: rate => 5}}", "", "write 'rate >= 5'"},
		{web + "thresholds: p0 < 1s}}", "", "unknown metric 'p0'"},
		{web + "thresholds: p500 < 1s}}", "", "unknown metric 'p500'"},
		{web + "thresholds: p100.5 < 1s}}", "", "unknown metric 'p100.5'"},
	} {
		_, err := tryLoad(c.src, strings.Fields(c.arg)...)
		assert.ErrorContains(t, err, c.want, "%+v", c)
	}
}

func TestThresholdForms(t *testing.T) {
	for _, want := range []plan.Threshold{
		{Rule: "p95 < 1ms", Percentile: 95, Limit: 1},
		{Rule: "p99.9<=1ms", Percentile: 99.9, OrEqual: true, Limit: 1},
		{Rule: "p999 < 1ms", Percentile: 99.9, Limit: 1},
		{Rule: "p9999 < 1ms", Percentile: 99.99, Limit: 1},
		{Rule: "a.b.service_p99.5 < 1ms", Op: "a.b", Metric: plan.ServiceTime, Percentile: 99.5, Limit: 1},
		{Rule: "p99.max < 1ms", Op: "p99", Percentile: 100, Limit: 1},
		{Rule: "errors <= 0", Metric: plan.ErrorCount, OrEqual: true},
		{Rule: "rate >= 5/s", Metric: plan.AchievedRate, Above: true, OrEqual: true, Limit: 5},
	} {
		p := firstPhase(load(t, "phases: {p: {ops: {a.b: x, p99: y}, thresholds: '"+want.Rule+"'}}"))
		require.Len(t, p.Thresholds, 1)
		assert.Equal(t, want, p.Thresholds[0])
	}
}
