package workload_test

import (
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/link/fuzztest"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// placed matches a message that starts with its place. A fault in an override has no line.
var placed = regexp.MustCompile(`^(w\.yaml: |(w|other)\.yaml:\d+:\d+: )`)

// planOf reads a workload whose only other file is other.yaml.
func planOf(source, other, args string) (*plan.Plan, error) {
	overrides := map[string]string{}
	for arg := range strings.FieldsSeq(args) {
		name, value, _ := strings.Cut(arg, "=")
		overrides[name] = value
	}
	w, err := workload.Load("w.yaml", []byte(source), workload.Options{
		Overrides: overrides,
		Adapters:  map[string][]string{"stdout": {"format", "header"}},
		Declarations: map[string]workload.Declaration{
			"http": {Settings: []string{"base_url", "timeout"}, Fields: []workload.FieldDeclaration{{Name: "uri"}, {Name: "body"}, {Name: "headers"}}},
			"postgres": {Settings: []string{"dsn"}, Fields: []workload.FieldDeclaration{
				{Name: "stmt", Alone: true, SQL: sqllex.Postgres()}, {Name: "transaction", Alone: true, Steps: true, SQL: sqllex.Postgres()},
				{Name: "copy", Batch: true}, {Name: "columns", Columns: true},
			}},
		},
		Getenv: func(name string) (string, bool) { return "hunter2hunter2", name == "PASSWORD" },
		ReadFile: func(path string) ([]byte, error) {
			if path != "other.yaml" {
				return nil, fs.ErrNotExist
			}
			return []byte(other), nil
		},
	})
	if err != nil {
		return nil, err
	}
	return w.Plan(plan.Host{})
}

// FuzzWorkload holds that a refusal names its file, that each hole has a place, and that a file saved with a byte order
// mark and CRLF fares the same.
func FuzzWorkload(f *testing.F) {
	for _, seed := range workloadSeeds() {
		f.Add(seed[0], seed[1], seed[2])
	}
	f.Fuzz(func(t *testing.T, source, other, args string) {
		var p *plan.Plan
		var err error
		fuzztest.Frugally(t, len(source)+len(other)+len(args), func() { p, err = planOf(source, other, args) })
		if err != nil {
			require.Regexp(t, placed, err.Error())
		} else {
			checkHoles(t, p, p.Root)
		}
		if !strings.ContainsAny(source, "\r\uFEFF") {
			_, saved := planOf("\uFEFF"+strings.ReplaceAll(source, "\n", "\r\n"), other, args)
			require.Equal(t, message(err), message(saved))
		}
	})
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func checkHoles(t *testing.T, p *plan.Plan, n *plan.Node) {
	t.Helper()
	for _, child := range n.Children {
		checkHoles(t, p, child)
	}
	if n.Phase == nil {
		return
	}
	for _, op := range n.Phase.Ops {
		for _, hole := range op.Holes {
			require.Regexp(t, placed, p.Errorf(hole.Offset, "here").Error())
		}
		for fields := op.Fields; len(fields) > 0; fields = append(fields[1:len(fields):len(fields)], fields[0].Fields...) {
			for _, s := range fields[0].Template {
				require.Less(t, s.Hole, len(op.Holes))
			}
		}
	}
}

// workloadSeeds has a workload, other.yaml and the overrides. Small seeds are mutated to better effect than the examples.
func workloadSeeds() [][3]string {
	const blueprint = "params: {key: 7}\nphases:\n  p:\n    ops:\n      get: {abstract: {needs: {key: u64}, yields: {v: dyn}}, delay: 1ms}\n"
	const implementation = "implements: other.yaml\nphases: {p: {ops: {get: 'select [v] from t where id = {key}'}}}\n"
	return [][3]string{
		{"params: {users: 1K, on: true, z: 02134}\nbindings: |\n  id := rand(\"id\") % users\nops:\n  a: {stmt: 'get {id} {z}', ratio: 2, if: on}\n  b: put {{id * 2}}\n", "", "users=5"},
		{"extends: other.yaml\nparams: {n: 2}\nbindings: {b: a + n}\nphases:\n  q: {ops: 'x {b}'}\n", "params: {n: 1}\nbindings: 'a := 1'\nphases: {p: {ops: y}}\n", "p.cycles=3"},
		{implementation, blueprint, ""},
		{blueprint, strings.Replace(implementation, "other", "w", 1), "impl=other.yaml"},
		{"params: {ks: [1, 2], most: 1}\nscenarios:\n  default:\n    - for_each: k in {ks}, m in 1..3\n      where: k > 0\n      order: lex\n" +
			"      continue_if: {when: k <= most, each: workload}\n      phases: [p, scenario: s]\n  s:\n    - set: {n: 5, t: '{k}'}\n      phases: [parallel: [p, q]]\n" +
			"    - {do_while: i < 2, counter: i, phases: [q]}\nphases:\n  p: {ops: '{k} {m}'}\n  q: {for_each: 'j in a,b', ops: '{j}{n}{t}'}\n", "", "scenario=default k=1"},
		{"params: {adapter: http, base_url: 'http://u:p@shop', password: 'env:PASSWORD'}\nphases:\n  p:\n    duration: 10m\n    rate: 5\n    concurrency: 2\n    ops:\n" +
			"      a: {uri: '/{cycle}?p={password}', headers: &h {X-Token: t}, body: {a: [1, '{cycle}']}, capture: {id: /u/0/id, n: '/l:sum(f)'}}\n" +
			"      b: {uri: '/{id}', headers: {<<: *h}, result: 'r := n + count', verify: r > 0, errors: '.*:warn', tries: 2}\n", "", "*.rate=10"},
		{"adapter: postgres\nbindings: 'shared total: dyn := 0'\nops:\n  t:\n    isolation: serializable\n    transaction:\n      - select [fee as f] from t\n" +
			"      - {stmt: 'update t set a = {f}', if: f > 0}\n    result: 'total := total + f'\n  s: {stmt: select 1, verify: [{min_rows: 1}, {field: a, gte: 2}]}\n", "", "dsn=x"},
		{"adapter: postgres\ntables:\n  u: {rows: 10, bindings: 'id := row', columns: [id]}\n  o: {per: u, rows: 2, columns: {id: row}}\n" +
			"phases: {l: {ops: {c: {copy: u, columns: [cycle], batch: 10}}}}\n", "", ""},
		{"stop_when: [{when: error_rate > 0.1, effect: fail}]\nphases:\n  p:\n    stages: [{duration: 1s, rate: 5}]\n    thresholds: [p99 < 5ms, errors < 1%]\n    ops: x\n" +
			"  q: {search: {rate: 1..9}, duration: 1s, thresholds: p50 < 1s, ops: y}\n  r: {poll: {until: 'true', interval: 1s}, metrics: {g: {value: '1', unit: s}}, ops: z}\n", "", ""},
		{"blocks:\n  b: {tags: {k: v}, params: {concurrency: 2}, ops: [x, {name: n, op: {stmt: y}}]}\nphases: {p: {tags: 'k:v', seq: interval, ordered: true}}\n", "", "tags=block:b"},
		{"ops:\n  a:\n    stmt: TEMPLATE(n,5) TEMPLATE(m,é)\n    poll: {until: count > 0, timeout: 1s}\n    metrics: {g: count}\n    capture: {ids: /*/id}\n" +
			"    evaluations: {relevancy: {actual: ids, expected: '{cycle}', k: 2, functions: [recall]}}\n", "", "n=6"},
	}
}

// FuzzHoles holds that the segments of a field spell its text, and that a text whose braces are escaped is sent as it is.
func FuzzHoles(f *testing.F) {
	for _, text := range []string{
		"get {id} {name!} {id:*} {{id * 2}} {:= id + 1 :=} { id }", `{"a": {id}, "b": {"c": "{name}"}} {} {1,2} '{{3}}' '{a,b}'::text[]`,
		`{{"{"}}id} {{'['}}x] \p{L} ^\d{3}$ {{{id}}}`, `{{printf("{}}", id)}} {hash(id)} {idd} ${name} {API_KEY} é{name}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "TEMPLATE") {
			t.Skip()
		}
		opOf := func(text string) (op *workload.Op, err error) {
			fuzztest.Frugally(t, len(text), func() {
				var p *plan.Plan
				if p, err = planOf("bindings: {id: cycle, name: cycle}\nops:\n  o:\n    raw: "+strconv.QuoteToASCII(text), "", ""); err == nil {
					n := p.Root
					for n.Phase == nil {
						n = n.Children[0]
					}
					op = n.Phase.Ops[0]
				}
			})
			return op, err
		}
		escaped, err := opOf(strings.ReplaceAll(text, "{", `{{"{"}}`))
		require.NoError(t, err)
		require.Equal(t, workload.Template{{Literal: text, Hole: -1}}, escaped.Fields[0].Template)

		op, err := opOf(text)
		if err != nil {
			require.Regexp(t, `^w\.yaml:4:\d+: `, err.Error())
			return
		}
		const space = `[\s\v\x{85}\pZ]*`
		pattern := "^"
		for _, s := range op.Fields[0].Template {
			if s.Hole >= 0 {
				pattern += `\{(?:\{|:=)?` + space + regexp.QuoteMeta(op.Holes[s.Hole].Value) + space + map[bool]string{true: "!"}[s.Raw] + space + `(?:\}|:=|:\*)?\}`
				continue
			}
			for _, r := range s.Literal {
				if quoted := regexp.QuoteMeta(string(r)); strings.ContainsRune("{}[]", r) {
					pattern += `(?:` + quoted + `|\{\{\s*["']` + quoted + `["']\s*\}\})`
				} else {
					pattern += quoted
				}
			}
		}
		require.Regexp(t, pattern+"$", text)
	})
}
