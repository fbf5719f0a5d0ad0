package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// memoryRows compare the peak resident size of a long run and a short one, on two fibers, through a pipe.
func memoryRows() group {
	return group{"memory", []row{
		peakMemory("memory-fast", "peak memory of users to CSV, 20M rows / 2M", false),
		peakMemory("memory-slow", "the same with a slow reader", true),
		manyOps(),
	}}
}

func peakMemory(name, work string, slow bool) row {
	r := row{name: name, work: work, unit: "MB", target: target{atMost: 1.1, bothUnder: 64}, runs: 1}
	if runtime.GOOS != "linux" {
		r.skip = "needs /proc"
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		p, err := b.pdrun("users", 2)
		return p.peak(20_000_000, slow), p.peak(2_000_000, slow), err
	}
	return r
}

// manyOps runs a phase of 10,000 ops on eight fibers, and writes both reports.
func manyOps() row {
	const ops, limitMB = 10_000, 300
	r := row{name: "memory-ops", work: "peak memory of a phase with 10,000 ops / 300 MB", unit: "MB", target: target{atMost: 1}, runs: 1}
	if runtime.GOOS != "linux" {
		r.skip = "needs /proc"
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
		if err != nil {
			return nil, nil, err
		}
		name, source := filepath.Join(b.dir, "ops"), []byte("ops:\n")
		for i := range ops {
			source = fmt.Appendf(source, "  op%d: 'op %[1]d of cycle {cycle}'\n", i)
		}
		p := process{pdrun, "run", name + ".yaml", "adapter=stdout", "concurrency=8", "cycles=200K",
			"--report", name + ".json", "--report", name + ".html"}
		return p.peakUntilExit, func() (float64, error) { return limitMB, nil }, os.WriteFile(name+".yaml", source, 0o600)
	}
	return r
}

// peakUntilExit reads the high-water mark of the process for as long as it lives, and discards what it prints.
func (p process) peakUntilExit() (peak float64, err error) {
	cmd := p.command()
	cmd.Stderr = nil
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for now := highWaterMB(cmd.Process.Pid); now > 0; now = highWaterMB(cmd.Process.Pid) {
		peak = now
		time.Sleep(time.Millisecond)
	}
	return peak, cmd.Wait()
}

// peak reads the process's output and its high-water mark in turn; the full pipe keeps it alive to the last rows.
// A slow reader rests after every step, and once for long enough that fibers without a bound would run far ahead.
func (p process) peak(rows int, slow bool) sample {
	const step, rest, stall = 1 << 20, 2 * time.Millisecond, time.Second
	return func() (float64, error) {
		cmd := p.command(strconv.Itoa(rows))
		pipe, err := cmd.StdoutPipe()
		if err != nil {
			return 0, err
		}
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		peak, buf := 0.0, make([]byte, step)
		for pause := stall; err == nil; pause = rest {
			if slow {
				time.Sleep(pause)
			}
			peak = max(peak, highWaterMB(cmd.Process.Pid))
			_, err = io.ReadFull(pipe, buf)
		}
		if err := cmd.Wait(); err != nil {
			return 0, err
		}
		if peak == 0 {
			return 0, errors.New("no VmHWM in /proc")
		}
		return peak, nil
	}
}

// highWaterMB is 0 once the process has ended. Its ru_maxrss would not do: that starts at the parent's size.
func highWaterMB(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib * 1024 / 1e6
}
