package actors_test

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// openChildren gives a table with so many rows for each of 600 parents.
func openChildren(t *testing.T, rows, bindings string, opts ...kernel.Option) *actors.Table {
	t.Helper()
	file, err := workload.Load("w.yaml", fmt.Appendf(nil,
		"tables:\n  parents: {rows: 600, bindings: 'id := cycle'}\n  children: {per: parents, rows: '{%s}', bindings: '%s'}\n", rows, bindings), workload.Options{})
	require.NoError(t, err)
	rt, err := actors.Start(nil, opts...)
	require.NoError(t, err)
	tables, err := rt.Root().OpenTables("w", actors.Load{Workload: file})
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := rt.RunWorkload(t.Context(), actors.Load{Workload: file})
		assert.ErrorIs(t, err, actors.ErrNoPhases)
		tables.Close()
		assert.Equal(t, actors.Live{Scopes: 1}, rt.Live())
		assert.NoError(t, rt.Close())
	})
	return tables.All()[1]
}

func TestAPanicAmongChildRowsRepeatsAndLosesNone(t *testing.T) {
	var panicked atomic.Bool
	children := openChildren(t, "parents.id % 5", "n := once(parents.id * 10 + cycle)", kernel.WithFunc("once", func(n uint64) uint64 {
		if n == 4042 && !panicked.Swap(true) {
			panic("once")
		}
		return n
	}))
	var got, want strings.Builder
	for parent := range 600 {
		for child := range parent % 5 {
			fmt.Fprintln(&want, parent*10+child)
		}
	}
	report, err := children.Write(t.Context(), &got, actors.Rows{Headless: true, Fibers: 3})
	require.NoError(t, err)
	assert.Equal(t, want.String(), got.String())
	assert.Equal(t, actors.Report{Cycles: 1200, Restarts: 1}, report)

	count, err := children.Count(t.Context(), actors.Rows{Shard: actors.Shard{Index: 1, Count: 2}})
	require.NoError(t, err)
	assert.EqualValues(t, 600, count)
}

func TestOneParentsRowsAreNotHeldWhole(t *testing.T) {
	children := openChildren(t, "1T", "n := cycle")
	for _, format := range []emit.Format{emit.CSV(), emit.Zstd(emit.CSV())} {
		reader, writer := io.Pipe()
		require.NoError(t, reader.Close())
		_, err := children.Write(t.Context(), writer, actors.Rows{Format: format, Headless: true})
		require.ErrorIs(t, err, io.ErrClosedPipe)
	}
	for row, err := range actors.RowsOf[struct{ N uint64 }](t.Context(), children.Scope, actors.Rows{Start: 599}) {
		require.NoError(t, err)
		if row.N == 100_000 {
			return
		}
	}
	t.Fatal("the rows ended early")
}

func TestATableGivesOnlyItsColumns(t *testing.T) {
	file, err := workload.Load("w.yaml", []byte(`
params: {Size: 2, name: outer}
bindings: {noise: "rand('noise')", echo: name}
tables:
  t: {rows: "{Size}", columns: [size], bindings: {size: cycle + 10, name: cycle, seen: noise}}
`), workload.Options{})
	require.NoError(t, err)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer func() { assert.NoError(t, rt.Close()) }()
	tables, err := rt.Root().OpenTables("w", actors.Load{Workload: file})
	require.NoError(t, err)
	table := tables.All()[0]

	_, err = tables.WriteFolder(t.Context(), actors.TableFolder{Path: t.TempDir(), Extension: ".parquet"}, actors.Rows{})
	require.ErrorContains(t, err, "the files would be CSV")

	for _, name := range []string{"cycle", "noise", "name"} {
		_, err := table.Write(t.Context(), io.Discard, actors.Rows{Columns: []string{"s*", name}})
		require.ErrorIs(t, err, kernel.ErrUnknownWire)
		assert.ErrorContains(t, err, "'"+name+"' is none of the table's columns, which are: size")
	}
	var sizes []int
	for row, err := range actors.RowsOf[struct{ Size int }](t.Context(), table.Scope, actors.Rows{}) {
		require.NoError(t, err)
		sizes = append(sizes, row.Size)
	}
	assert.Equal(t, []int{10, 11}, sizes)
}
