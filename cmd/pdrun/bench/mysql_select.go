package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/pdrun/pdrun/fiber/driver/mysql/mysqltest"
)

const (
	pointSelects = 100_000
	// pointSelectScript is the statement of sysbench's oltp_point_select, over its table of 10,000 rows.
	pointSelectScript = `params: {adapter: mysql}
phases:
  read:
    concurrency: %d
    cycles: %d
    bindings: |
      id := hash(cycle) %% 10000 + 1
    ops:
      select: SELECT c FROM sbtest1 WHERE id = {id}
`
)

// mysqlSelectRows compare clients on like local servers.
func mysqlSelectRows() group {
	r := row{
		name: "mysql-select", work: "prepared selects by key on MariaDB: sysbench's time for each / ours", unit: "µs/select",
		target: target{timesFaster: 0.9}, runs: 7, prepare: preparePointSelect,
	}
	if _, err := exec.LookPath("sysbench"); err != nil {
		r.skip = "sysbench is not installed"
	}
	if err := mysqltest.Missing(); err != nil {
		r.skip = err.Error()
	}
	return group{"mysql", []row{r}}
}

func preparePointSelect(b *builder) (ours, peer sample, err error) {
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	if err != nil {
		return nil, nil, err
	}
	script := filepath.Join(b.dir, "point-select.yaml")
	ours = pointSelectTime(func(s *mysqltest.Server) process { return process{pdrun, "run", script, "dsn=" + s.DSN, "--quiet"} })
	peer = pointSelectTime(func(s *mysqltest.Server) process {
		return append(sysbench(s), fmt.Sprint("--threads=", selectClients), fmt.Sprint("--events=", pointSelects), "--time=0", "--rand-type=uniform", "run")
	})
	return ours, peer, os.WriteFile(script, fmt.Appendf(nil, pointSelectScript, selectClients, pointSelects), 0o600)
}

func sysbench(s *mysqltest.Server) process {
	return process{
		"sysbench", "oltp_point_select", "--db-driver=mysql", "--mysql-host=127.0.0.1", fmt.Sprint("--mysql-port=", s.Port),
		"--mysql-user=" + mysqltest.User, "--mysql-password=" + s.Password, "--mysql-db=" + mysqltest.Database,
	}
}

// pointSelectTime counts a client's start as well. Either client fails if a select does. Each sample has a newly loaded
// server, so that none outlives it.
func pointSelectTime(client func(*mysqltest.Server) process) sample {
	return func() (cost float64, err error) {
		server, err := mysqltest.Start(mysqltest.Options{})
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		if err := append(sysbench(server), "prepare").silently(); err != nil {
			return 0, err
		}
		start := time.Now()
		err = client(server).silently()
		return float64(time.Since(start).Microseconds()) / pointSelects, err
	}
}
