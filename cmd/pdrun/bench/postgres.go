package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
)

const (
	selects       = 60_000
	selectClients = 4
	// selectScript is the statement of pgbench --select-only, over the accounts of scale 1.
	selectScript = `params: {adapter: postgres}
phases:
  read:
    concurrency: %d
    cycles: %d
    bindings: |
      aid := hash(cycle) %% 100000 + 1
    ops:
      select: SELECT abalance FROM pgbench_accounts WHERE aid = {aid}
`
)

// postgresRows compare clients on like local servers.
func postgresRows() group {
	r := row{
		name: "postgres-select", work: "client CPU for a prepared select by key, on one core / pgbench", unit: "ns",
		target: target{atMost: 1.2}, runs: 3, prepare: prepareSelect,
	}
	if _, err := exec.LookPath("taskset"); err != nil {
		r.skip = "taskset is not installed"
	}
	for _, name := range []string{"initdb", "pgbench"} {
		if _, err := pgtest.Program(name); err != nil {
			r.skip = err.Error()
		}
	}
	return group{"postgres", []row{r, postgresLoadRow()}}
}

func prepareSelect(b *builder) (ours, peer sample, err error) {
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	if err != nil {
		return nil, nil, err
	}
	pgbench, err := pgtest.Program("pgbench")
	if err != nil {
		return nil, nil, err
	}
	script := filepath.Join(b.dir, "select.yaml")
	ours = clientCPU(pgbench, func(dsn string) process { return process{pdrun, "run", script, "dsn=" + dsn, "--quiet"} })
	peer = clientCPU(pgbench, func(dsn string) process {
		return process{pgbench, "--select-only", "--no-vacuum", "--protocol=prepared", "--client", strconv.Itoa(selectClients),
			"--transactions", strconv.Itoa(selects / selectClients), dsn}
	})
	return ours, peer, os.WriteFile(script, fmt.Appendf(nil, selectScript, selectClients, selects), 0o600)
}

// clientCPU is a client's user and system time for each select, its start included. Either client fails if a select does.
// Each sample has a newly loaded cluster, so that none outlives it.
func clientCPU(pgbench string, client func(dsn string) process) sample {
	return func() (cost float64, err error) {
		cluster, err := pgtest.Start()
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, cluster.Stop()) }()
		if err := (process{pgbench, "--initialize", cluster.DSN}).silently(); err != nil {
			return 0, err
		}
		return client(cluster.DSN).cpuOnOneCore(selects)()
	}
}

// silently runs a process, and shows its output only if it fails.
func (p process) silently() error {
	cmd := p.command()
	cmd.Stderr = nil
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", p[0], err, out)
	}
	return nil
}
