package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pdrun/pdrun/actors"
)

const (
	cellColumns = "id := rand('id') % limit\nname := 'user-{id}'\nscore := id * 3 + limit\n"
	asShared    = "shared limit := 1000000\n"
	asExtern    = "extern limit: u64 = 1000000\n"
)

// cellRows set a data set that reads a cell which nobody writes against the same with an extern of its own.
func cellRows() group {
	of := func(name, what string, prepare func(*builder) (ours, peer sample, err error)) row {
		return row{
			name: "cells-" + name, work: "CSV that reads " + what + " / an extern", unit: "ns/row",
			target: target{atMost: 1.2}, runs: 21, prepare: prepare,
		}
	}
	plain := dataSet{source: asExtern + cellColumns, cycles: 1_000_000}
	beneath := func(outer string) dataSet { return dataSet{outer, cellColumns, plain.cycles} }
	sweep := func(limit string) dataSet {
		return dataSet{source: limit + "for k in 0..500000 {\n" + cellColumns + "}\n", cycles: 1}
	}
	return group{"cells", []row{
		of("own", "its own shared cell", dataSet{source: asShared + cellColumns, cycles: plain.cycles}.against(plain)),
		of("outer", "an outer scope's shared cell", beneath(asShared).against(plain)),
		of("broadcast", "a broadcast of a shared cell", beneath("shared half := 500000\nlimit := half * 2\n").against(plain)),
		of("traversal", "a shared cell in a traversal", sweep(asShared).against(sweep(asExtern))),
		of("table", "a shared cell in a per table", tablesWithCell),
	}}
}

// dataSet is a program beneath another.
type dataSet struct {
	outer, source string
	cycles        uint64
}

func (d dataSet) write(w io.Writer) (took time.Duration, err error) {
	r, err := actors.Start(nil)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	scope := r.Root()
	for _, source := range []string{d.outer, d.source} {
		if scope, err = scope.Child("scope", "input cycle: u64\n"+source); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	_, err = scope.Write(context.Background(), w, actors.Rows{Cycles: d.cycles, Fibers: 1, Columns: []string{"id", "name", "score"}})
	return time.Since(began), err
}

func (d dataSet) against(peer dataSet) func(*builder) (sample, sample, error) {
	return func(*builder) (sample, sample, error) {
		var a, b bytes.Buffer
		_, errA := d.write(&a)
		_, errB := peer.write(&b)
		if err := errors.Join(errA, errB); err != nil {
			return nil, nil, err
		}
		rows, err := rowsOfBoth(a.Bytes(), b.Bytes())
		timed := func(d dataSet) sample {
			return func() (float64, error) {
				took, err := d.write(io.Discard)
				return float64(took) / rows, err
			}
		}
		return timed(d), timed(peer), err
	}
}

func rowsOfBoth(a, b []byte) (float64, error) {
	if !bytes.Equal(a, b) {
		return 0, fmt.Errorf("the two sides print different things:\n%.300s\nand\n%.300s", a, b)
	}
	return float64(bytes.Count(a, []byte("\n")) - 1), nil
}

// tablesWithCell times the command, on a child table that also reads its parent's column.
func tablesWithCell(b *builder) (ours, peer sample, err error) {
	const workload = `bindings: |
  %s
tables:
  orders:
    rows: 250000
    bindings: |
      key := rand('key') %% limit
  lines:
    per: orders
    rows: 4
    bindings: |
      order := orders.key
      %s
`
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	if err != nil {
		return nil, nil, err
	}
	var sides [2]process
	var texts [2][]byte
	for i, limit := range []string{asShared, asExtern} {
		path := filepath.Join(b.dir, fmt.Sprintf("cells%d.yaml", i))
		if err := os.WriteFile(path, fmt.Appendf(nil, workload, limit, strings.ReplaceAll(cellColumns, "\n", "\n      ")), 0o600); err != nil {
			return nil, nil, err
		}
		sides[i] = process{pdrun, "run", path, "--quiet", "--tables", "lines", "--fibers"}
		if texts[i], err = sides[i].command("1").Output(); err != nil {
			return nil, nil, err
		}
	}
	rows, err := rowsOfBoth(texts[0], texts[1])
	timed := func(p process) sample {
		return func() (float64, error) {
			took, err := p.timed(1)()
			return took / rows, err
		}
	}
	return timed(sides[0]), timed(sides[1]), err
}
