package actors_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// loadFor loads a workload whose adapter has the setting 'server'. The overrides are written as on a command line.
func loadFor(t *testing.T, source, overrides string) *workload.Workload {
	t.Helper()
	opts := workload.Options{Overrides: map[string]string{"adapter": "test"}, Adapters: map[string][]string{"test": {"server"}}}
	for assignment := range strings.FieldsSeq(overrides) {
		name, value, _ := strings.Cut(assignment, "=")
		opts.Overrides[name] = value
	}
	w, err := workload.Load("w.yaml", []byte(source), opts)
	require.NoError(t, err)
	return w
}

func runBeneath(ctx context.Context, host *actors.Scope, name string, w *workload.Workload, d driver.Driver) error {
	run, err := host.StartWorkload(ctx, name, actors.Load{Workload: w, Drivers: map[string]driver.Driver{"test": d}})
	if err == nil {
		_, err = run.Wait()
	}
	return err
}

func hostScope(t *testing.T, source string) *actors.Scope {
	t.Helper()
	host, err := start(t, map[string]any{"region": "eu"}).Root().Child("host", source)
	require.NoError(t, err)
	return host
}

func TestAHostsWireWinsOverADefault(t *testing.T) {
	const count = "bindings: 'shared n := 1'\nops: {a: {stmt: 'x', result: 'n := n + 1'}, b: '{n}'}"
	for _, c := range []struct{ host, source, overrides, want string }{
		{"", "ops: '{region} {other}'", "", "eu {other}"},
		{"", "params: {region: us}\nops: '{region}'", "", "eu"},
		{"", "params: {region: 'env:PDRUN_UNSET'}\nops: '{region}'", "", "eu"},
		{"", "params: {region: us}\nops: '{region}'", "region=ap", "ap"},
		{"", "ops: '{region}'", "region=ap", "ap"},
		{"", "params: {regions: 1}\nops: '{region} {regions}'", "", "eu 1"},
		{"const s := 'env:HOME'", "params: {s: x}\nops: '{s}'", "", "env:HOME"},
		{"const n := '2K'", "params: {n: 1}\nops: '{{n + 1}}'", "", "2001"},
		{"extern n: u64 = 2", "params: {n: 1}\nphases: {p: {cycles: '{n}', ops: {a: {if: n > 1, stmt: '{n}'}}}}", "", "2,2"},
		{"extern n: u64", "params: {n: 1}\nops: '{n}'", "", "1"},
		{"shared cycles := 2", "params: {cycles: 1}\nops: x", "", "x,x"},
		{"const cycles := 2", "ops: x", "", "x"},
		{"const sizes := '3, 4'", "phases: {p: {for_each: 's in {sizes}', ops: '{s}'}}", "", "3,4"},
		{"shared n := 5", "bindings: 'extern n: u64 = 1'\nops: '{n}'", "", "5"},
		{"", count, "n=7", "x,8"},
		{"const n := 5", count, "", "x,6"},
		{"extern n: u64 = 5", count, "", "x,6"},
		{"shared n := 5", count, "", "x,6"},
		{"shared n := 5", count, "n=1K", "x,1001"},
		{"const id := 5", "ops: {a: {stmt: '9', capture: {id: $}}, b: '{id}'}", "", "9,9"},
	} {
		d := &echo{}
		if assert.NoError(t, runBeneath(t.Context(), hostScope(t, c.host), "w", loadFor(t, c.source, c.overrides), d), c) {
			assert.Equal(t, c.want, strings.Join(d.sent, ","), c)
		}
	}
}

func TestANameThatNeitherHasIsRefusedAtTheStart(t *testing.T) {
	for source, want := range map[string]string{
		"params: {users: 1}\nops: '{user} {users}'":         "did you mean 'users'?",
		"phases: {p: {server: '{url}', ops: x}}":            "'url' is not one",
		"phases: {p: {for_each: 's in {all}', ops: '{s}'}}": "unresolved placeholder {all}",
		"bindings: 'shared half := 1'\nops: '{half}'":       "the value given for shared 'half'",
	} {
		assert.ErrorContains(t, runBeneath(t.Context(), hostScope(t, "const half := 0.5"), "w", loadFor(t, source, ""), &echo{}), want)
	}
}

// serverOf keeps the setting 'server' of the op that it opens.
type serverOf struct {
	echo
	server string
}

func (d *serverOf) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	d.server = ops[0].Settings["server"]
	return d.echo.Open(ctx, ops)
}

func TestAHostsConstGivesASetting(t *testing.T) {
	for source, want := range map[string]string{
		"ops: x":                        "db1",
		"params: {server: own}\nops: x": "db1",
		"phases: {p: {server: '{region}.{server}', ops: x}}": "eu.db1",
	} {
		d := &serverOf{}
		require.NoError(t, runBeneath(t.Context(), hostScope(t, "const server := 'db1'"), "w", loadFor(t, source, ""), d))
		assert.Equal(t, want, d.server, source)
	}
}

func TestAHostsConstGivesTheRate(t *testing.T) {
	rt, err := actors.Start(map[string]any{"rate": 500, "concurrency": 2})
	require.NoError(t, err)
	defer func() { assert.NoError(t, rt.Close()) }()
	w, err := workload.Load("w.yaml", []byte("phases: {p: {cycles: 2, ops: x}}"), workload.Options{})
	require.NoError(t, err)
	r, err := rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": &echo{}}})
	require.NoError(t, err)
	assert.InDelta(t, 500, r.Phases[0].TargetRate, 0)
	assert.Equal(t, 2, r.Phases[0].Concurrency)
}

func TestOneWorkloadRunsBeneathManyScopesAtOnce(t *testing.T) {
	host := hostScope(t, "shared stock := 100")
	w := loadFor(t, "bindings: 'shared stock := 0'\nphases: {p: {cycles: 10, ops: {a: {stmt: '{tenant}', result: 'stock := stock - 1'}}}}", "")
	var runs sync.WaitGroup
	for i := range 4 {
		tenant, err := host.Child(fmt.Sprint("tenant", i), fmt.Sprint("const tenant := ", i))
		require.NoError(t, err)
		runs.Go(func() {
			d := &echo{}
			assert.NoError(t, runBeneath(t.Context(), tenant, "w", w, d))
			assert.Equal(t, strings.Repeat(fmt.Sprint(i), 10), strings.Join(d.sent, ""))
		})
	}
	runs.Wait()
	stock, err := host.Pull("stock")
	require.NoError(t, err)
	assert.Equal(t, "60", stock.String())
}

func TestEachRunHidesItsOwnSecrets(t *testing.T) {
	w := loadFor(t, "phases: {p: {for_each: 'api_key in {keys}', ops: '{api_key} {password} {token} {note}'}}", "")
	for _, c := range []struct{ key, note string }{{"first", "second"}, {"second", "first"}} {
		host := hostScope(t, fmt.Sprintf("const keys := %q const note := %q const password := 'hunter2' shared token := 'stale'", c.key, c.note))
		refuses := &echo{answer: func(_ context.Context, stmt string) (string, error) {
			return "", errors.Join(host.SetWire("token", "fresh"), errors.New(stmt+" fresh"))
		}}
		assert.ErrorContains(t, runBeneath(t.Context(), host, "w", w, refuses), "*** *** *** "+c.note+" ***")
	}
}
