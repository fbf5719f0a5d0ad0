package main

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"
)

// tpchRows write the lineitem table of the TPC-H example as CSV, in whole processes.
func tpchRows() group {
	return group{"tpch", []row{againstTpchgen(), tpchMemory()}}
}

// lineitem is the command that prints the table at the scale given as its last argument.
func (b *builder) lineitem(format, fibers string) (process, error) {
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	example := filepath.Join(repoRoot, "testdata", "examples", "tpch.yaml")
	return process{pdrun, "run", example, "--quiet", "--tables", "lineitem", "--emit", format, "--fibers", fibers}, err
}

// againstTpchgen compares CPU time, since both sides have a thread that writes beside the one that computes.
func againstTpchgen() row {
	r := row{
		name: "tpch-lineitem", work: "CPU time of TPC-H's lineitem to CSV, scale 1, one thread / tpchgen-cli",
		unit: "ms", target: target{timesFaster: 2}, runs: 3,
	}
	var tpchgen string
	tpchgen, r.skip = findTpchgen()
	r.prepare = func(b *builder) (sample, sample, error) {
		ours, err := b.lineitem("csv", "1")
		if err != nil {
			return nil, nil, err
		}
		peer := process{tpchgen, "csv", "--tables", "lineitem", "--num-threads", "1", "--stdout", "--scale-factor"}
		a, errA := ours.command("scale=0.01").Output()
		z, errZ := peer.command("0.01").Output()
		if err := errors.Join(errA, errZ); err != nil {
			return nil, nil, err
		}
		if !sameShape(a, z) {
			return nil, nil, errors.New("the two sides print different tables")
		}
		return append(ours, "scale=1").cpuTime, append(peer, "1").cpuTime, nil
	}
	return r
}

func tpchMemory() row {
	r := row{name: "tpch-memory", work: "peak memory of lineitem to CSV, scale 10 / scale 1", unit: "MB", target: target{atMost: 1.1}, runs: 1}
	if runtime.GOOS != "linux" {
		r.skip = "needs /proc"
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		p, err := b.lineitem("csv", "2")
		return slices.Concat(p, process{"scale=10"}).peakUntilExit, slices.Concat(p, process{"scale=1"}).peakUntilExit, err
	}
	return r
}
