package main

import (
	"errors"
	"slices"
	"strconv"
)

// drawRows set a program of floats and distributions against numpy, whose columns pyarrow writes.
func drawRows() group {
	const rows = 1_000_000
	python, skip := findPython("numpy", "pyarrow")
	r := row{
		name: "draws-csv", work: "CPU time of 8 columns of draws to CSV / numpy with pyarrow", unit: "ns/row",
		target: target{atMost: 1}, runs: 3, skip: skip,
		prepare: func(b *builder) (sample, sample, error) {
			ours, err := b.pdrun("draws", 1)
			if err != nil {
				return nil, nil, err
			}
			peer := process{python, "peers/draws.py"}
			return ours.cpuPerRow(rows), peer.cpuPerRow(rows), compareOutputs(ours, peer, sameShape)
		},
	}
	return group{"draws", []row{r}}
}

// cpuPerRow takes off the time of a run of one row, so that Python's imports do not count.
func (p process) cpuPerRow(rows int) sample {
	return func() (float64, error) {
		whole, errWhole := slices.Concat(p, process{strconv.Itoa(rows + 1)}).cpuTime()
		start, errStart := slices.Concat(p, process{"1"}).cpuTime()
		return (whole - start) * 1e6 / float64(rows), errors.Join(errWhole, errStart)
	}
}
