package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/pdrun/pdrun/cmd/pdrun/bench/internal/ladder"
	"github.com/pdrun/pdrun/kernel"
)

var typedColumns = []struct{ name, expr string }{
	{"seen", `("2024-01-01T00:00:00Z" as timestamp) + rand("seen") % 31536000000`},
	{"born", `("1940-01-01" as date) + rand("born") % 25000`},
	{"price", `(rand("price") % 100000 / 100.0) as decimal(12,2)`},
	{"account", `hashed_uuid(rand("account")) as uuid`},
	{"note", `"note-{rand('note') % 1000000}"`},
}

// nullRows time evaluation and encoding, in process. Each column draws its own nulls, and the other side draws none.
func nullRows() group {
	of := func(name, format string, form kernel.Form) row {
		return row{
			name: name, work: "5 typed columns to " + format + ", 10% nulls / no nulls", unit: "ns/row",
			target: target{atMost: 1.3}, runs: 21,
			prepare: func(*builder) (ours, peer sample, err error) {
				if ours, err = typedRows(form, true); err == nil {
					peer, err = typedRows(form, false)
				}
				return ours, peer, err
			},
		}
	}
	return group{"nulls", []row{of("nulls-csv", "CSV", kernel.CSVForm), of("nulls-json", "JSON", kernel.JSONForm)}}
}

// typedRows fails if the rows allocate, or if the share of nulls is not the one asked for.
func typedRows(form kernel.Form, nulls bool) (sample, error) {
	var src strings.Builder
	var before []string
	for _, c := range typedColumns {
		if nulls {
			c.expr = fmt.Sprintf(`if rand("no %s") %% 10 == 0 { null } else { %s }`, c.name, c.expr)
		}
		fmt.Fprintf(&src, "%s := %s\n", c.name, c.expr)
		if before = append(before, ","); form == kernel.JSONForm {
			before[len(before)-1] = `,"` + c.name + `":`
		}
	}
	batch, err := batchOf(src.String())
	if err != nil {
		return nil, err
	}
	encoder := batch.NewEncoder(form, before, "\n")
	var out []byte
	fill := func(start uint64) error {
		_, err := batch.Fill(start, ladder.Rows)
		out = encoder.Append(out[:0])
		return err
	}
	run := timedFills(fill)
	if _, err := run(); err != nil {
		return nil, err
	}
	if rows := bytes.Count(out, []byte("\n")); rows != ladder.Rows || (batch.Nones(0) != nil) != nulls {
		return nil, fmt.Errorf("a batch of %d rows, with the mask %v", rows, batch.Nones(0))
	}
	if allocs := testing.AllocsPerRun(1, func() { _, err = run() }); allocs > 0 {
		return nil, fmt.Errorf("%g allocations in a run", allocs)
	}
	return run, err
}

func batchOf(src string) (*kernel.Batch, error) {
	program, err := kernel.Compile(src)
	if err != nil {
		return nil, err
	}
	state, err := program.NewState()
	if err != nil {
		return nil, err
	}
	return state.NewBatch(program.Columns()...)
}
