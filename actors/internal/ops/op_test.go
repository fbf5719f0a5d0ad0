package ops_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// compile starts the first op of a workload beneath a host's scope.
func compile(t *testing.T, hostSource, source string) *ops.Program {
	t.Helper()
	loaded, err := workload.Load("w.yaml", []byte(source), workload.Options{})
	require.NoError(t, err)
	w, err := loaded.Plan(plan.Host{})
	require.NoError(t, err)
	root, err := scopetree.NewRoot(nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, root.End()) })
	host, err := root.Child("host", hostSource)
	require.NoError(t, err)
	params, err := host.Prepare("", w.Options()...)
	require.NoError(t, err)
	scope, err := host.Spawn("w", params.Unnamed("params"))
	require.NoError(t, err)
	phase := w.Root.Children[0]
	for _, n := range []*plan.Node{w.Root, phase} {
		src, program := w.NodeProgram(n, &plan.Asked{})
		scope, err = scope.Child("node", src, program)
		require.NoError(t, err)
	}
	scope, err = scope.Child("op", "", w.OpProgram(phase.Phase, phase.Phase.Ops[0], &plan.Asked{}))
	require.NoError(t, err)
	op, err := ops.New(phase.Phase.Ops[0], scope)
	require.NoError(t, err)
	return op
}

func TestAnOpAllocatesNothing(t *testing.T) {
	op := compile(t, "", `
bindings: |
  shared n := 0
  id := mod(hash(cycle), 100000)
  name := "user-{id}"
  share := unit_interval(hash(id))
ops:
  a: {stmt: "{id} {name} {share} {{str_upper(name)}} {n}", if: cycle % 7 != 1, verify: count == 1, result: n := n + count}`)
	op.Plan.Settings = map[string]string{"stdout": "silent"}
	session, err := stdout.New(io.Discard).Open(t.Context(), []*workload.Op{op.Plan})
	require.NoError(t, err)
	state, err := op.NewState(&ops.Fiber{}, true)
	require.NoError(t, err)
	cycle, failed := uint64(1e6), false
	assert.Zero(t, testing.AllocsPerRun(1000, func() {
		cycle++
		if skipped, _, failure := state.Bind(cycle, 1); skipped == 0 {
			_, err := session.Do(t.Context(), 0, state.Args())
			failed = failed || failure != nil || err != nil || state.Accept(driver.Reply{Count: 1, Counted: true}) != nil
		}
	}))
	assert.False(t, failed)
}

func TestArgsKeepTheirTextThroughABatchAndBeyondUnlessLent(t *testing.T) {
	op := compile(t, "", `{bindings: 'name := "user-{cycle}"', ops: "{name}"}`)
	for _, lend := range []bool{false, true} {
		state, err := op.NewState(&ops.Fiber{}, lend)
		require.NoError(t, err)
		_, _, failure := state.Bind(0, 100)
		require.Nil(t, failure)
		for i, v := range state.Args() {
			assert.Equal(t, fmt.Sprint("user-", i), v.String())
		}
		kept := state.Args()[0]
		if _, _, failure = state.Bind(7, 1); !lend {
			assert.Equal(t, "user-0", kept.String())
		}
		require.Nil(t, failure)
	}
}

func TestVerifyFindsAFieldAmongAStatementsColumns(t *testing.T) {
	for clause, want := range map[string]string{"field: t, eq: a": "", "field: t, eq: b": "VerifyFailed", "field: u, eq: a": "CaptureError"} {
		state, err := compile(t, "", "ops: {a: {stmt: x, verify: [{"+clause+"}]}}").NewState(&ops.Fiber{}, false)
		require.NoError(t, err)
		_, _, failure := state.Bind(0, 1)
		require.Nil(t, failure)
		var got string
		if failure = state.Accept(driver.Reply{Body: []byte(`[{"t":"a"}]`), Columns: []string{"t"}}); failure != nil {
			got = failure.Name
		}
		assert.Equal(t, want, got, clause)
	}
}
