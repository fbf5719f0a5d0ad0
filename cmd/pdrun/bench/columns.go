package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/pdrun/pdrun/cmd/pdrun/bench/internal/ladder"
	"github.com/pdrun/pdrun/kernel"
)

// columnRows time evaluation alone, in process, into columns that stay in cache.
func columnRows() group {
	vector := row{
		name: "ladder-avx2", work: "ladder into columns, AVX2 / a Go loop", unit: "ns/row",
		target: target{atMost: 0.45}, runs: 101, prepare: ladderColumns,
	}
	if !cpu.X86.HasAVX2 {
		vector.skip = "this CPU has no AVX2"
	}
	return group{"columns", []row{vector, {
		name: "ladder-purego", work: "ladder into columns, plain Go / a Go loop", unit: "ns/row",
		target: target{atMost: 1.25}, runs: 101, prepare: ladderColumns, tags: "purego",
	}}}
}

func ladderColumns(*builder) (ours, peer sample, err error) {
	batch, err := newBatch("ladder")
	if err != nil {
		return nil, nil, err
	}
	fill := func(start uint64) error {
		n, err := batch.Fill(start, ladder.Rows)
		if err == nil && n != ladder.Rows {
			err = fmt.Errorf("a batch of %d rows, not %d", n, ladder.Rows)
		}
		return err
	}
	hand := new(ladder.Columns)
	fillByHand := func(start uint64) error {
		hand.Fill(start, ladder.TenantSeed, ladder.OperationSeed)
		return nil
	}

	for _, start := range []uint64{0, 1 << 40, math.MaxUint64 - 100} {
		if err := fill(start); err != nil {
			return nil, nil, err
		}
		hand.Fill(start, ladder.TenantSeed, ladder.OperationSeed)
		for i := range hand {
			if !slices.Equal(batch.Uint64s(i), hand[i][:]) {
				return nil, nil, fmt.Errorf("column %d differs from the Go loop's, from cycle %d", i, start)
			}
		}
	}
	return timedFills(fill), timedFills(fillByHand), nil
}

func newBatch(name string) (*kernel.Batch, error) {
	p, err := loadProgram(name)
	if err != nil {
		return nil, err
	}
	compiled, err := kernel.Compile(p.source, kernel.WithFile(p.path))
	if err != nil {
		return nil, err
	}
	state, err := compiled.NewState()
	if err != nil {
		return nil, err
	}
	return state.NewBatch(p.columns...)
}

func timedFills(fill func(start uint64) error) sample {
	const rows = 1 << 20
	return func() (float64, error) {
		began := time.Now()
		for start := uint64(0); start < rows; start += ladder.Rows {
			if err := fill(start); err != nil {
				return 0, err
			}
		}
		return float64(time.Since(began)) / rows, nil
	}
}
