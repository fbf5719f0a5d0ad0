package actors_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestNoNameIsReservedInAWorkload(t *testing.T) {
	names := strings.Fields("__condition __delay __verify __hole0 __cycles __reply_count __capture_id __result_n __set0 __override0 __2_0_bias")
	for _, name := range names {
		d := replying(`{"id": 5}`)
		_, err := runLoad(t, d, strings.ReplaceAll(`bindings: "shared bias := 7\nkey := cycle + bias"
scenarios: {default: [{do_while: "i < 1", counter: i, phases: [{set: {size: 2}, phases: [p]}]}]}
phases:
	p:
		bindings: NAME := 0
		cycles: "{size - 1}"
		ops:
			a: {bindings: NAME := 0, stmt: "{key} {NAME}", capture: {id: /id}, result: n := count, verify: n == 1}
			b: "{id} {n} {NAME}"`, "NAME", name), actors.Load{})
		require.NoError(t, err, name)
		assert.Equal(t, []string{"7 0", "5 1 0"}, d.sent, name)
	}
}

func TestAnExpressionGivesTheSameInAProgramAndInAnOp(t *testing.T) {
	expressions := []string{
		"a + b", "a - b", "a * b", "a / 2", "a % 4", "a / b", "-a", "a < b", "a == b", "a + 0.1", "1 - 5 + a", "if(a, a, b)", "format_f64(a, 1)",
	}
	for _, pair := range [][2]any{{7, 2}, {3, 5}, {-7, 2}, {0.1, 0.2}, {0, 1.5}, {uint64(1<<53 + 1), 1}} {
		d := replying(fmt.Sprintf("[%v, %v]", pair[0], pair[1]))
		_, err := runLoad(t, d, "phases: {p: {ops: {get: {stmt: x, capture: {a: /0, b: /1}}, put: '{{"+strings.Join(expressions, "}} {{")+"}}'}}}", actors.Load{})
		require.NoError(t, err, pair)
		for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
			var got []string
			for _, x := range expressions {
				p, err := kernel.Compile("extern a: dyn\nextern b: dyn\nv := "+x, kernel.WithEngine(engine))
				require.NoError(t, err, x)
				st, err := p.NewState()
				require.NoError(t, err)
				require.NoError(t, st.SetWire("a", pair[0]))
				require.NoError(t, st.SetWire("b", pair[1]))
				v, err := st.Pull("v")
				require.NoError(t, err, x)
				got = append(got, v.String())
			}
			assert.Equal(t, d.sent[1], strings.Join(got, " "), pair)
		}
	}
}

func TestEveryConditionHasTheSameTruth(t *testing.T) {
	for value, want := range map[string]bool{
		`0`: false, `0.00`: false, `""`: false, `"0"`: false, `"false"`: false, `false`: false, `null`: false,
		`-1`: true, `0.5`: true, `"no"`: true, `true`: true, `{}`: true,
	} {
		d := replying("[" + value + "]")
		_, err := runLoad(t, d, `phases: {p: {ops: {a: {stmt: x, capture: {v: /0}}, b: {if: v, stmt: b}, c: {if: v && 1, stmt: c}, d: {if: "!v", stmt: d}}}}`, actors.Load{})
		require.NoError(t, err, value)
		assert.Equal(t, want, strings.Join(d.sent, "") == "xbc", value)
		_, err = runLoad(t, d, `phases: {p: {ops: {a: {stmt: x, capture: {v: /0}, verify: v}}}}`, actors.Load{})
		assert.Equal(t, want, err == nil, value)
	}
	for value, want := range map[string]bool{`false`: false, `null`: false, `0`: false, `true`: true, `3`: true} {
		_, err := runLoad(t, replying(value), `phases: {p: {ops: {a: {stmt: x, verify: body}}}}`, actors.Load{})
		assert.Equal(t, want, err == nil, value)
	}
}

func TestAnOpWritesItsCapturesAndItsOtherCellsTogether(t *testing.T) {
	for body, want := range map[string]string{`{"a": 4, "b": 5}`: "4 5 1", `{"a": 4}`: "0 0 0", `{"a": 4, "b": "x"}`: "0 0 0", `{"a": 4, "b": 0.5}`: "0 0 0"} {
		rt := start(t, nil)
		host, err := rt.Root().Child("host", "shared a := 0\nshared b := 0\nshared n := 0\nall := '{a} {b} {n}'")
		require.NoError(t, err)
		w, err := workload.Load("w.yaml", []byte("ops: {get: {stmt: x, capture: {a: /a, b: /b}, result: n := n + 1}}"), workload.Options{})
		require.NoError(t, err)
		run, err := host.StartWorkload(t.Context(), "w", actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": replying(body)}})
		require.NoError(t, err)
		_, err = run.Wait()
		assert.Equal(t, want == "0 0 0", err != nil, body)
		all, err := host.Pull("all")
		require.NoError(t, err)
		assert.Equal(t, want, all.String(), body)
	}
}

// tabular replies with typed rows, a status and a header.
type tabular struct{ echo }

type tabularSession struct{ driver.Session }

func (d *tabular) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	s, err := d.echo.Open(ctx, ops)
	return tabularSession{s}, err
}

func (s tabularSession) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	_, err := s.Session.Do(ctx, op, args)
	rows := &driver.Rows{Columns: []string{"id", "blob"}}
	for _, x := range []any{4, []byte{1, 2}, 5, nil} {
		v, _ := kernel.ValueOf(x)
		rows.Values = append(rows.Values, v)
	}
	return driver.Reply{Rows: rows, Status: 201, Header: map[string][]string{"Location": {"/a/4"}}}, err
}

func TestAnOpReadsTheRowsTheStatusAndTheHeadersOfAReply(t *testing.T) {
	d := &tabular{}
	_, err := runLoad(t, d, `phases:
	p:
		ops:
			get:
				stmt: x
				capture: {blob: blob, second: /1/id, total: ":sum(id)"}
				result: |
					n := count
					code := status
					to := json_field(headers, "location")
					all := body
			put: "{{to_hex(blob)}} {second} {total} {n} {code} {to}"
			own: {stmt: y, bindings: status := 3, verify: status == 3}`, actors.Load{})
	require.NoError(t, err)
	assert.Equal(t, []string{"x", `0102 5 9 2 201 "/a/4"`, "y"}, d.sent)
}

func TestFibersThatShareTheWiresOfManyOpsKeepTheirCapturesApart(t *testing.T) {
	var source strings.Builder
	source.WriteString("phases:\n\tp:\n\t\tconcurrency: 4\n\t\tcycles: 12\n\t\tops:\n")
	for i := range 501 {
		fmt.Fprintf(&source, "\t\t\tget%d: {stmt: '[{cycle}, {{thread_id()}}]', capture: {last: /0, fiber: /1}}\n", i)
		fmt.Fprintf(&source, "\t\t\tput%d: {stmt: '{last}', verify: last + 1 == cycle && fiber == thread_id()}\n", i)
	}
	d := &echo{}
	_, err := runLoad(t, d, source.String(), actors.Load{})
	require.NoError(t, err)
	assert.Len(t, d.sent, 12*1002)
}
