package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// pyarrowWrite reads a file into a table, and prints the CPU nanoseconds that it takes to write that with Snappy.
const pyarrowWrite = `import sys, time, pyarrow as pa, pyarrow.parquet as pq
pa.set_cpu_count(1)
table = pq.read_table(sys.argv[1])
assert len(table) == int(sys.argv[3])
began = time.process_time_ns()
pq.write_table(table, sys.argv[2], compression="snappy")
print(time.process_time_ns() - began)`

// parquetRows write Parquet, in whole processes.
func parquetRows() group {
	return group{"parquet", []row{parquetUsers(), parquetLineitem(), parquetMemory(2), parquetMemory(8)}}
}

func (b *builder) usersToParquet(fibers int, flags ...string) (process, error) {
	p, err := b.pdrun("users", fibers)
	if err != nil {
		return nil, err
	}
	return slices.Insert(p, len(p)-1, append(flags, "--emit", "parquet")...), nil
}

// parquetUsers counts our whole process, which makes the values too, and only pyarrow's writing.
func parquetUsers() row {
	const rows = 2_000_000
	python, skip := findPython("pyarrow")
	r := row{
		name: "parquet-users", work: "CPU time of users to Parquet, 2M rows, values included / pyarrow writing the finished table",
		unit: "ns/row", target: target{atMost: 0.8}, runs: 5, skip: skip,
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		table, theirs := filepath.Join(b.dir, "users.parquet"), filepath.Join(b.dir, "pyarrow.parquet")
		p, err := b.usersToParquet(1)
		if err != nil {
			return nil, nil, err
		}
		p = append(p, strconv.Itoa(rows))
		ours := func() (float64, error) {
			ms, err := p.cpuTime()
			return ms * 1e6 / rows, err
		}
		peerTo := func(path string) (float64, error) {
			out, err := process{python, "-c", pyarrowWrite, table, path, strconv.Itoa(rows)}.command().Output()
			if err != nil {
				return 0, err
			}
			ns, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
			return ns / rows, err
		}
		if err := p.command("--out", table).Run(); err != nil {
			return nil, nil, err
		}
		if _, err := peerTo(theirs); err != nil {
			return nil, nil, err
		}
		return ours, func() (float64, error) { return peerTo(os.DevNull) }, b.remarkOnSizes(table, theirs)
	}
	return r
}

// remarkOnSizes adds the ratio of two files' sizes to the row. It fails if ours is the larger, which would be buying speed with size.
func (b *builder) remarkOnSizes(ours, theirs string) error {
	a, errA := os.Stat(ours)
	z, errZ := os.Stat(theirs)
	if err := errors.Join(errA, errZ); err != nil {
		return err
	}
	if a.Size() > z.Size() {
		return fmt.Errorf("our file has %d bytes, and the peer's only %d", a.Size(), z.Size())
	}
	b.remark = fmt.Sprintf(", whose file is %.2f times as large", float64(z.Size())/float64(a.Size()))
	return nil
}

func parquetLineitem() row {
	r := row{
		name: "parquet-lineitem", work: "CPU time of TPC-H's lineitem to Parquet, scale 1, one thread / tpchgen-cli",
		unit: "ms", target: target{atMost: 0.6}, runs: 1,
	}
	var tpchgen string
	tpchgen, r.skip = findTpchgen()
	r.prepare = func(b *builder) (sample, sample, error) {
		ours, err := b.lineitem("parquet", "1")
		peer := process{tpchgen, "parquet", "--tables", "lineitem", "--num-threads", "1", "--stdout", "--scale-factor", "1"}
		return append(ours, "scale=1").cpuTime, peer.cpuTime, err
	}
	return r
}

func parquetMemory(fibers int) row {
	r := row{
		name: fmt.Sprintf("parquet-memory-%d", fibers), work: fmt.Sprintf("peak memory of users to Parquet, %d fibers, 15M rows / 5M", fibers),
		unit: "MB", target: target{atMost: 1.25, bothUnder: 256}, runs: 1,
	}
	if runtime.GOOS != "linux" {
		r.skip = "needs /proc"
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		p, err := b.usersToParquet(fibers)
		return p.peak(15_000_000, false), p.peak(5_000_000, false), err
	}
	return r
}
