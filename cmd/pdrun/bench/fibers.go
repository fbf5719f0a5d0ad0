package main

import (
	"bytes"
	"runtime"
)

// fiberRows time whole processes on two fibers and on one. They need two free cores.
func fiberRows() group {
	return group{"fibers", []row{
		twoFibers("ladder", "ladder to CSV, 30M rows, two fibers / one", 30_000_000),
		twoFibers("users", "users to CSV, 5M rows, two fibers / one", 5_000_000),
	}}
}

func twoFibers(name, work string, rows int) row {
	r := row{name: name + "-fibers", work: work, unit: "ns/row", target: target{timesFaster: 1.7}, runs: 5}
	if runtime.GOMAXPROCS(0) < 2 {
		r.skip = "only one core"
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		two, err := b.pdrun(name, 2)
		if err != nil {
			return nil, nil, err
		}
		one, err := b.pdrun(name, 1)
		if err != nil {
			return nil, nil, err
		}
		return two.timed(rows), one.timed(rows), compareOutputs(two, one, bytes.Equal)
	}
	return r
}
