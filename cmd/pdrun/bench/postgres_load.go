package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
)

const (
	loadSchema = `CREATE TABLE people (id bigserial PRIMARY KEY, email text NOT NULL UNIQUE, joined timestamptz NOT NULL);
CREATE TABLE orders (id bigserial PRIMARY KEY, buyer bigint NOT NULL REFERENCES people, placed timestamptz NOT NULL, total numeric(12,2) NOT NULL)`
	loadDigest = `SELECT (SELECT (count(*), sum(hashtext(p::text))) FROM people p), (SELECT (count(*), sum(hashtext(o::text))) FROM orders o)`
)

func postgresLoadRow() row {
	r := row{
		name: "postgres-load", work: `two tables with keys, made and loaded / psql's \copy of ready files`, unit: "ms",
		target: target{atMost: 1}, runs: 3, prepare: preparePostgresLoad,
	}
	for _, name := range []string{"initdb", "psql"} {
		if _, err := pgtest.Program(name); err != nil {
			r.skip = err.Error()
		}
	}
	return r
}

func preparePostgresLoad(b *builder) (ours, peer sample, err error) {
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	if err != nil {
		return nil, nil, err
	}
	psql, err := pgtest.Program("psql")
	if err != nil {
		return nil, nil, err
	}
	sql := func(dsn string, commands ...string) process {
		p := process{psql, "--no-psqlrc", "--tuples-only", "--set=ON_ERROR_STOP=1", dsn}
		for _, command := range commands {
			p = append(p, "--command", command)
		}
		return p
	}
	write := func(out string) process {
		return process{pdrun, "run", filepath.Join(repoRoot, "testdata", "bench", "load.yaml"), "--quiet", "--out", out}
	}
	var copies []string
	folder := filepath.Join(b.dir, "load")
	for _, table := range []string{"people", "orders"} {
		copies = append(copies, fmt.Sprintf(`\copy %s FROM '%s.csv' CSV HEADER`, table, filepath.Join(folder, table)))
	}
	// Each sample has a new cluster, and must leave the same rows in it as the first.
	var first string
	timed := func(load func(dsn string) process) sample {
		return func() (cost float64, err error) {
			cluster, err := pgtest.Start()
			if err != nil {
				return 0, err
			}
			defer func() { err = errors.Join(err, cluster.Stop()) }()
			if err := sql(cluster.DSN, loadSchema).silently(); err != nil {
				return 0, err
			}
			began := time.Now()
			if err := load(cluster.DSN).silently(); err != nil {
				return 0, err
			}
			cost = float64(time.Since(began)) / float64(time.Millisecond)
			out, err := sql(cluster.DSN, loadDigest).command().Output()
			if digest := strings.TrimSpace(string(out)); first == "" {
				first = digest
			} else if err == nil && digest != first {
				err = fmt.Errorf("the loads differ: %s and %s", first, digest)
			}
			return cost, err
		}
	}
	return timed(write), timed(func(dsn string) process { return sql(dsn, copies...) }), write(folder + "/").silently()
}
