package reader

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestTemplates(t *testing.T) {
	const wires = "bindings: {x: cycle, t: cycle, c: cycle, a__b: cycle}\n"
	for _, c := range []struct{ text, want, captures string }{
		{"a {x} {a.b} {{x + 1}} {:=x} {f(x, 2)} {t!}", "a <x> <a.b> <x + 1> <x> <f(x, 2)> <t!>", ""},
		{`{"a":{"b":{x}}}`, `{"a":{"b":<x>}}`, ""},
		{"{} {1,2} {a: {x}} {{1,2},{3,4}} {", "{} {1,2} {a: <x>} {{1,2},{3,4}} {", ""},
		{`{{if c { "}" } else { b }}}`, `<if c { "}" } else { b }>`, ""},
		{"select [a], [b as w] from t", "select a, b from t", "a w "},
		{"a[i] f(x)[i] a[1][i] '{x} [q]' {x}[i]", "a[i] f(x)[i] a[1][i] '<x> [q]' <x>[i]", ""},
	} {
		op := firstPhase(load(t, wires+"ops:\n  - "+strconv.Quote(c.text)+"\n  - '{:=a} {:=w} {:=i} {:=q}'")).Ops[0]
		var got, captures strings.Builder
		for _, s := range op.Fields[0].Template {
			if got.WriteString(s.Literal); s.Hole >= 0 {
				got.WriteString("<" + op.Holes[s.Hole].Value + map[bool]string{true: "!"}[s.Raw] + ">")
			}
		}
		for _, capture := range op.Captures {
			captures.WriteString(capture.Wire + " ")
		}
		assert.Equal(t, c.want, got.String())
		assert.Equal(t, c.captures, captures.String())
	}
}

func TestHolesKnowTheirPlace(t *testing.T) {
	w := load(t, "ops:\n  a: |\n    é {x}\n    and {{ x + 1 }}\nbindings: x := 1")
	holes := firstPhase(w).Ops[0].Holes
	assert.ErrorContains(t, w.Errorf(holes[1].Offset, "here"), "w.yaml:4:12")
}

func TestCapturesAndChains(t *testing.T) {
	w := load(t, `
bindings: {id: Hash(); Mod(9), n: Identity()}
ops:
  a: {stmt: x, if: "{id} > 1", capture: {p: /a~1b/0, s: "/rows:sum(n)"}, result: {c: count, ids: "rows[*].id"}}`)
	op := firstPhase(w).Ops[0]
	assert.Equal(t, "id := mod(hash(cycle), 9)\nn := cycle\n", w.Root.Bindings.Value)
	assert.Equal(t, "{id} > 1", op.Condition.Value)
	assert.Equal(t, []string{"c", "ids", "p", "s"}, w.Captures)
	assert.Equal(t, []string{"a/b", "0"}, op.Captures[0].Path)
	assert.Equal(t, []string{"sum", "n"}, []string{op.Captures[1].Fold, op.Captures[1].Member})
	assert.Equal(t, []string{"rows", "*", "id"}, op.Captures[2].Path)
}

func TestCopy(t *testing.T) {
	for _, columns := range []string{"[id]", "{id: '{id}'}"} {
		p := firstPhase(load(t, "bindings: id := 1\nphases: {p: {ops: {a: {copy: t, columns: "+columns+"}}}}"))
		op := p.Ops[0]
		assert.True(t, p.CountsOps)
		assert.Equal(t, 1000, op.Batch)
		assert.Equal(t, "id", op.Fields[1].Fields[0].Name)
		assert.Equal(t, plan.Template{{Hole: 0}}, op.Fields[1].Fields[0].Template)
		assert.Equal(t, "id", op.Holes[0].Value)
	}
}

func schedule(t *testing.T, keys string, args ...string) (plan.Schedule, error) {
	t.Helper()
	w := load(t, "params: {n: 3, t: 5m, of_3: 1}\nbindings: 'x := n + of_3 // t'\nphases: {p: {ops: [a, b], "+keys+"}}", args...)
	root, err := scopetree.NewRoot(nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, root.End()) }()
	scope, err := root.Child("params", "", w.Options()...)
	require.NoError(t, err)
	for n := w.Root; ; n = n.Children[0] {
		src, program := w.NodeProgram(n, &plan.Asked{})
		scope, err = scope.Child(n.Name, src, program)
		require.NoError(t, err)
		if n.Phase != nil {
			return w.Schedule(n.Phase, scope)
		}
	}
}

func TestSchedule(t *testing.T) {
	for _, c := range []struct {
		keys, args string
		want       plan.Schedule
	}{
		{"cycles: ===auto", "cycles=9 concurrency=4", plan.Schedule{Ops: 2, Concurrency: 4}},
		{"cycles: 5K, concurrency: 2", "concurrency=4", plan.Schedule{Ops: 10_000, Concurrency: 2, Counted: true}},
		{"cycles: '{n * 2}', rate: 1", "p.n=4 *.rate=2.5", plan.Schedule{Ops: 16, Concurrency: 1, Rate: 2.5, Counted: true}},
		{"cycles: 1, duration: '{t}', warmup: '{n}s', start: 7", "", plan.Schedule{
			Start: 7, Ops: 2, Concurrency: 1, Duration: 5 * time.Minute, Warmup: 3 * time.Second, Counted: true,
		}},
		{"bindings: 'cursor r = range(0, 7)'", "", plan.Schedule{Ops: 7, Concurrency: 1, Counted: true}},
	} {
		got, err := schedule(t, c.keys, strings.Fields(c.args)...)
		require.NoError(t, err)
		c.want.Grace = 5 * time.Second
		c.want.Asked = plan.Profiles{Rates: c.want.Rates(), Fibers: plan.Profile{{Value: float64(c.want.Concurrency)}}}
		assert.Equal(t, c.want, got, c.keys)
	}
	for _, keys := range []string{"cycles: many", "cycles: 18446744073709551615", "concurrency: 0", "concurrency: 1M", "rate: -1", "duration: 30"} {
		_, err := schedule(t, keys)
		assert.ErrorContains(t, err, "'"+strings.Split(keys, ":")[0]+"' must be")
	}
}

func TestASweepSpellsTheNamesOfParams(t *testing.T) {
	_, err := schedule(t, "for_each: 'k in {n}, m in {of_{k}}'")
	assert.NoError(t, err)
}
