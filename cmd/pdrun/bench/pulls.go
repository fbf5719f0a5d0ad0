package main

import (
	"fmt"
	"math"
	"time"

	"github.com/pdrun/pdrun/cmd/pdrun/bench/internal/ladder"
	"github.com/pdrun/pdrun/kernel"
)

// pullRows time ladder one row at a time, in process.
func pullRows() group {
	byHand := func(name, how string, ours func() (ladderRun, error), atMost float64) row {
		return row{
			name: "row-" + name, work: "ladder row by row, " + how + " / a Go loop", unit: "ns/row",
			target: target{atMost: atMost}, runs: 41, prepare: pullsAgainst(ours, ladderByHand, 1<<17),
		}
	}
	return group{"pulls", []row{
		byHand("native", "native", ladderByRow(kernel.Native), 2.5), byHand("closures", "closures", ladderByRow(kernel.Closure), 5),
		byHand("pull", "a pull for each wire", ladderByPulls, 2.5),
		{
			name: "row-expr", work: "ladder row by row, native / expr-lang/expr", unit: "ns/row",
			target: target{timesFaster: 50}, runs: 41, prepare: pullsAgainst(ladderByRow(kernel.Native), ladderInExpr, 1<<12),
		},
	}}
}

// ladderRun computes the rows from a cycle on. Each side has its own loop, so none pays for a call per row.
type ladderRun func(into *ladder.Columns, start uint64) error

func pullsAgainst(compileOurs, compile func() (ladderRun, error), peerRows uint64) func(*builder) (sample, sample, error) {
	return func(*builder) (sample, sample, error) {
		pulls, err := compileOurs()
		if err != nil {
			return nil, nil, err
		}
		peer, err := compile()
		if err != nil {
			return nil, nil, err
		}
		for _, start := range []uint64{0, 1 << 40, math.MaxUint64 - 100} {
			var a, b ladder.Columns
			if err := pulls(&a, start); err != nil {
				return nil, nil, err
			}
			if err := peer(&b, start); err != nil {
				return nil, nil, err
			}
			if a != b {
				return nil, nil, fmt.Errorf("the two sides differ, from cycle %d", start)
			}
		}
		ours := pulls.timed(tileCount)
		return ours, peer.timed(peerRows), allocatesNothing(ours)
	}
}

func (run ladderRun) timed(rows uint64) sample {
	into := new(ladder.Columns)
	return func() (float64, error) {
		began := time.Now()
		for start := uint64(0); start < rows; start += ladder.Rows {
			if err := run(into, start); err != nil {
				return 0, err
			}
		}
		return float64(time.Since(began)) / float64(rows), nil
	}
}

func ladderByHand() (ladderRun, error) {
	return func(into *ladder.Columns, start uint64) error {
		into.Fill(start, ladder.TenantSeed, ladder.OperationSeed)
		return nil
	}, nil
}

func compileLadder(engine kernel.Engine) (_ *kernel.Program, columns []string, _ error) {
	p, err := loadProgram("ladder")
	if err != nil {
		return nil, nil, err
	}
	compiled, err := kernel.Compile(p.source, kernel.WithEngine(engine))
	return compiled, p.columns, err
}

func ladderByRow(engine kernel.Engine) func() (ladderRun, error) {
	return func() (ladderRun, error) {
		compiled, columns, err := compileLadder(engine)
		if err != nil {
			return nil, err
		}
		state, err := compiled.NewState()
		if err != nil {
			return nil, err
		}
		l := &ladderRow{row: state.NewRow()}
		for i := range l.fields {
			if l.fields[i], err = kernel.FieldOf[uint64](l.row, columns[i]); err != nil {
				return nil, err
			}
		}
		return l.run, nil
	}
}

type ladderRow struct {
	row    *kernel.Row
	fields [4]kernel.Field[uint64]
}

func (l *ladderRow) run(into *ladder.Columns, start uint64) error {
	for i := range uint64(ladder.Rows) {
		if err := l.row.At(start + i); err != nil {
			return err
		}
		into[0][i], into[1][i], into[2][i], into[3][i] = l.fields[0].Get(), l.fields[1].Get(), l.fields[2].Get(), l.fields[3].Get()
	}
	return nil
}

func ladderByPulls() (ladderRun, error) {
	compiled, columns, err := compileLadder(kernel.Native)
	if err != nil {
		return nil, err
	}
	var outputs [4]kernel.Output[uint64]
	for i := range outputs {
		if outputs[i], err = kernel.OutputOf[uint64](compiled, columns[i]); err != nil {
			return nil, err
		}
	}
	state, err := compiled.NewState()
	return func(into *ladder.Columns, start uint64) (err error) {
		for row := range uint64(ladder.Rows) {
			state.SetInputs(start + row)
			for i := range outputs {
				if into[i][row], err = outputs[i].Pull(state); err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}
