// Package loadtest makes rows for the tests of the loaders of tables.
package loadtest

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// Source has a column for each binding. It writes in pieces that end within rows.
func Source(tb testing.TB, table string, rows int, bindings ...string) tableload.Source {
	tb.Helper()
	program, err := kernel.Compile("input cycle: u64\n" + strings.Join(bindings, "\n"))
	require.NoError(tb, err)
	var names []string
	for _, b := range bindings {
		names = append(names, strings.Fields(b)[0])
	}
	state, err := program.NewState()
	require.NoError(tb, err)
	batch, err := state.NewBatch(names...)
	require.NoError(tb, err)
	var text []byte
	for encoder, at := emit.TSV().NewEncoder(batch), 0; at < rows; at += batch.Len() {
		_, err = batch.Fill(uint64(at), min(rows-at, 256))
		require.NoError(tb, err)
		text = encoder.Append(text)
	}
	return tableload.Source{Path: strings.Split(table, "."), Columns: batch.Wires(), Write: func(_ context.Context, w io.Writer) error {
		for piece := range slices.Chunk(text, 100_003) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}}
}
