package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgtest"
)

const (
	selectSeconds = 2
	selectClients = "4"
	// selectScript is the statement of pgbench --select-only, over the accounts of scale 1.
	selectScript = `params: {adapter: postgres}
phases:
  read:
    concurrency: %s
    duration: %ds
    bindings: |
      aid := hash(cycle) %% 100000 + 1
    ops:
      select: SELECT abalance FROM pgbench_accounts WHERE aid = {aid}
`
)

// postgresRows compare the time per statement, which is the inverse of the rate, on like local servers.
func postgresRows() group {
	r := row{
		name: "postgres-select", work: "a prepared select by key, " + selectClients + " clients / pgbench", unit: "ns",
		target: target{timesFaster: 0.9}, runs: 3, prepare: prepareSelect,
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
	script, report := filepath.Join(b.dir, "select.yaml"), filepath.Join(b.dir, "select.json")
	ours = onCluster(pgbench, `"achieved_rate":\s*([\d.]+)`, func(dsn string) ([]byte, error) {
		if err := (process{pdrun, "run", script, "dsn=" + dsn, "--quiet", "--report", report}).silently(); err != nil {
			return nil, err
		}
		return os.ReadFile(report)
	})
	peer = onCluster(pgbench, `tps = ([\d.]+)`, func(dsn string) ([]byte, error) {
		return process{pgbench, "--select-only", "--no-vacuum", "--protocol=prepared", "--client", selectClients,
			"--jobs", selectClients, "--time", strconv.Itoa(selectSeconds), dsn}.command().Output()
	})
	return ours, peer, os.WriteFile(script, fmt.Appendf(nil, selectScript, selectClients, selectSeconds), 0o600)
}

// onCluster runs a side against a newly loaded cluster, so that none outlives a sample, and finds the rate in its output.
func onCluster(pgbench, ratePattern string, run func(dsn string) ([]byte, error)) sample {
	return func() (cost float64, err error) {
		cluster, err := pgtest.Start()
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, cluster.Stop()) }()
		if err := (process{pgbench, "--initialize", cluster.DSN}).silently(); err != nil {
			return 0, err
		}
		out, err := run(cluster.DSN)
		if err != nil {
			return 0, err
		}
		m := regexp.MustCompile(ratePattern).FindSubmatch(out)
		if m == nil {
			return 0, fmt.Errorf("no rate in:\n%.300s", out)
		}
		rate, err := strconv.ParseFloat(string(m[1]), 64)
		return 1e9 / rate, err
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
