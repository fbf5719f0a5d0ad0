package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// usersCopy makes the columns of users.polydat, with like values, by DuckDB's cheapest means. Its arguments are the
// threads, the rows and the file.
const usersCopy = `SET threads = %d; SET enable_progress_bar = false;
COPY (
  SELECT user_id, uuid()::VARCHAR AS uuid, handle,
    handle || (user_id %% 100) || CASE WHEN h %% 100 < 60 THEN '@example.com' WHEN h %% 100 < 85 THEN '@example.org'
      ELSE '@example.net' END AS email,
    18 + hash(h) %% 62 AS age,
    CASE WHEN h2 %% 100 < 80 THEN 'free' WHEN h2 %% 100 < 95 THEN 'plus' ELSE 'team' END AS plan,
    (h2 >> 8) %% 100 < 85 AS verified,
    strftime(epoch_ms(1577836800000 + (hash(h2) %% 157766400000)::BIGINT), '%%Y-%%m-%%dT%%H:%%M:%%S.%%gZ') AS created
  FROM (
    SELECT h, hash(xor(h, 1)) AS h2, h %% 10000000 + 1 AS user_id, left(hex(h), (5 + h %% 6)::BIGINT) AS handle
    FROM (SELECT hash(i) AS h FROM %s)
  )
) TO '%s' (FORMAT parquet, COMPRESSION snappy)`

// parquetRows write users as Parquet, in whole processes.
func parquetRows() group {
	return group{"parquet", []row{againstDuckDB(1), againstDuckDB(2), parquetMemory(2), parquetMemory(8)}}
}

// duckDB is a command that runs the SQL given as its last argument, or nil.
func duckDB() process {
	for _, p := range []process{{"duckdb", "-c"}, {"python3", "-c", "import duckdb, sys; duckdb.execute(sys.argv[1])"}} {
		if exec.Command(p[0], slices.Concat(p[1:], []string{"SELECT 1"})...).Run() == nil {
			return p
		}
	}
	return nil
}

func (b *builder) usersToParquet(fibers int, flags ...string) (process, error) {
	p, err := b.pdrun("users", fibers)
	if err != nil {
		return nil, err
	}
	return slices.Insert(p, len(p)-1, append(flags, "--emit", "parquet")...), nil
}

func againstDuckDB(threads int) row {
	const rows = 3_000_000
	r := row{
		name: fmt.Sprintf("parquet-%d", threads), work: fmt.Sprintf("users to Parquet, 3M rows / DuckDB's COPY, threads: %d", threads),
		unit: "ns/row", target: target{atMost: 1}, runs: 3,
	}
	_, noCLI := exec.LookPath("duckdb")
	if noCLI != nil && duckDB() == nil {
		r.skip = "needs duckdb, or python3 with its duckdb package"
	}
	r.prepare = func(b *builder) (sample, sample, error) {
		duck, path := duckDB(), filepath.Join(b.dir, "users.parquet")
		if duck == nil {
			return nil, nil, errors.New("duckdb does not run")
		}
		ours, err := b.usersToParquet(threads, "--out", path)
		if err != nil {
			return nil, nil, err
		}
		// DuckDB scans a range on one thread, so each of its threads gets a range.
		source := fmt.Sprintf("SELECT range AS i FROM range(%d)", rows/threads)
		for t := 1; t < threads; t++ {
			source += fmt.Sprintf(" UNION ALL FROM range(%d, %d)", t*rows/threads, (t+1)*rows/threads)
		}
		query := fmt.Sprintf(usersCopy, threads, "("+source+")", path)
		count := fmt.Sprintf("SELECT error('rows are missing') FROM '%s' HAVING count(created) <> %d", path, rows)
		timed := func(p process, last string) sample {
			return func() (float64, error) {
				began := time.Now()
				err := p.command(last).Run()
				return float64(time.Since(began)) / rows, errors.Join(err, duck.command(count).Run(), os.Remove(path))
			}
		}
		return timed(ours, strconv.Itoa(rows)), timed(duck, query), nil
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
