package main

import (
	"errors"
	"fmt"
	"io"
	"os"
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
