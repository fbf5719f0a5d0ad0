package actors_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// hostDriver declares all that our drivers do, under other names. It is its own session, for one fiber.
type hostDriver struct {
	ops  []*workload.Op
	sent []string
	ends []bool
}

func (*hostDriver) Declare() workload.Declaration {
	return workload.Declaration{
		Settings: []string{"server"},
		Secrets:  func(_, value string) []string { return strings.Split(value, "|")[1:] },
		Fields: []workload.FieldDeclaration{
			{Name: "query", Alone: true, SQL: &sqllex.Dialect{LineComment: "#"}}, {Name: "into", Batch: true}, {Name: "cells", Columns: true},
		},
		BorrowsArgs: true,
	}
}

func (d *hostDriver) StartRun() (driver.Driver, func(bool) error) {
	return d, func(completed bool) error { d.ends = append(d.ends, completed); return nil }
}

func (d *hostDriver) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	d.ops = ops
	return d, nil
}

func (*hostDriver) Close() error { return nil }

func (d *hostDriver) Do(_ context.Context, i int, args []kernel.Value) (_ driver.Reply, err error) {
	var text []byte
	if query, ok := driver.Field(d.ops[i], "query"); ok {
		text, err = driver.AppendText(nil, query.Template, args)
		d.sent = append(d.sent, string(text))
		id, _ := kernel.ValueOf(uint64(1<<64 - 1))
		name, _ := kernel.ValueOf("Ada")
		rows := &driver.Rows{Columns: []string{"id", "name"}, Values: []kernel.Value{id, name, {}, name}}
		return driver.Reply{Rows: rows, Status: 201, Header: map[string][]string{"Shard": {"7"}}}, err
	}
	cells, _ := driver.Field(d.ops[i], "cells")
	for row := range slices.Chunk(args, len(d.ops[i].Holes)) {
		for _, cell := range cells.Fields {
			plain, err := driver.AppendText(nil, cell.Template, row)
			if err != nil {
				return driver.Reply{}, err
			}
			text = append(kernel.CSVForm.AppendCell(text, plain, ";", false), ';')
		}
	}
	d.sent = append(d.sent, string(text))
	return driver.Reply{}, nil
}

// runDeclared runs a workload on a runtime of its own. Any goroutine may call it.
func runDeclared(ctx context.Context, drivers map[string]driver.Driver, source string) (*report.Report, error) {
	w, err := workload.Load("w.yaml", []byte(source), workload.Options{Declarations: driver.Declarations(drivers)})
	if err != nil {
		return nil, err
	}
	rt, err := actors.Start(nil)
	if err != nil {
		return nil, err
	}
	defer rt.Close()
	return rt.RunWorkload(ctx, actors.Load{Workload: w, Drivers: drivers})
}

func TestAHostsDriverTakesBatches(t *testing.T) {
	const source = `
bindings: 'note := "a;{cycle}"'
phases: {p: {adapter: mine, cycles: 3, ops: {load: {into: t, cells: [cycle, note], batch: 2}}}}`
	d := &hostDriver{}
	_, err := runDeclared(t.Context(), map[string]driver.Driver{"mine": d}, source)
	require.NoError(t, err)
	assert.Equal(t, []string{`0;"a;0";1;"a;1";`, `2;"a;2";`}, d.sent)
	assert.Equal(t, []bool{false, true}, d.ends, "the check, and then the run")
}

func TestAHostsDriverRepliesWithRows(t *testing.T) {
	d := &hostDriver{}
	figures, err := runDeclared(t.Context(), map[string]driver.Driver{"mine": d}, `
phases:
  p:
    adapter: mine
    cycles: 1
    ops:
      - query: "SELECT [id] # it's not [id]"
      - name: judged
        query: "{id}"
        verify: count == 2 && status == 201 && regex_match("{headers}", "7") && regex_match("{body}", "Ada")`)
	require.NoError(t, err)
	assert.Zero(t, figures.Phases[0].Errors)
	assert.Equal(t, []string{"SELECT id # it's not [id]", "18446744073709551615"}, d.sent)
}

func TestAHostsDeclarationIsHeldTo(t *testing.T) {
	drivers := map[string]driver.Driver{"mine": &hostDriver{}}
	_, err := runDeclared(t.Context(), drivers, `phases: {p: {adapter: mine, server: "db|hunter22", ops: {a: {qeury: x}}}}`)
	require.ErrorContains(t, err, "unknown mine field 'qeury'; did you mean 'query'?")
	assert.NotContains(t, err.Error(), "hunter22")

	w, err := workload.Load("w.yaml", []byte("ops: {a: {adapter: mine, into: t}}"), workload.Options{Adapters: driver.Adapters(drivers)})
	require.NoError(t, err)
	p, err := w.Plan(plan.Host{})
	require.NoError(t, err)
	assert.ErrorContains(t, driver.Check(drivers["mine"], p.Root.Children[0].Phase.Ops[0]), "loaded without driver.Declarations")
}

func TestRunsShareOurDrivers(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	var out strings.Builder
	drivers := map[string]driver.Driver{"stdout": stdout.New(&out), "http": httpdriver.New()}
	run := func() {
		_, err := runDeclared(t.Context(), drivers, `
phases:
  print: {format: csv, header: true, cycles: 500, concurrency: 2, ops: {row: {a: x}}}
  send: {adapter: http, cycles: 5, ops: {get: {uri: "`+server.URL+`"}}}`)
		assert.NoError(t, err)
	}
	var runs sync.WaitGroup
	runs.Go(run)
	runs.Go(run)
	runs.Wait()
	run()
	assert.Equal(t, 3, strings.Count(out.String(), "a\n"))
	assert.Equal(t, 1500, strings.Count(out.String(), "x\n"))
	assert.EqualValues(t, 15, requests.Load())
}

func TestLostOutputFailsOnlyItsOwnRun(t *testing.T) {
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	drivers := map[string]driver.Driver{"stdout": stdout.New(w)}
	_, err := runDeclared(t.Context(), drivers, "ops: hello")
	require.ErrorIs(t, err, io.ErrClosedPipe)
	_, err = runDeclared(t.Context(), drivers, "params: {stdout: silent}\nops: hello")
	assert.NoError(t, err)
}

func TestOnlyARunThatCompletesReplacesItsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.txt")
	drivers := map[string]driver.Driver{"stdout": stdout.New(io.Discard)}
	run := func(first, second string) error {
		_, err := runDeclared(t.Context(), drivers, "params: {filename: '"+path+"'}\nphases: {a: {ops: "+first+"}, b: {ops: "+second+"}}")
		return err
	}
	holds := func(path, want string) {
		t.Helper()
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
	require.NoError(t, run("one", "two"))
	require.NoError(t, run("three", "four"))
	holds(path, "three\nfour\n")

	require.ErrorContains(t, run("five", "{x: {stmt: six, verify: count == 9, errors: stop}}"), "out.txt.partial")
	holds(path, "three\nfour\n")
	holds(path+".partial", "five\nsix\n")
}
