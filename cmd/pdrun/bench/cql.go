package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/pdrun/pdrun/fiber/driver/cql/cqltest"
)

const (
	cqlOps     = 20_000
	cqlClients = 16
	// cqlScript does what peers/cql does. Its cycles count pairs of ops.
	cqlScript = `params: {adapter: cql, space: bench, table: pairs}
phases:
  mixed:
    concurrency: %d
    cycles: %d
    bindings: |
      id := cycle / 2 %% 1000
    ops:
      write: INSERT INTO {space}.{table} (key, value) VALUES ('k{id}', {cycle})
      read: SELECT value FROM {space}.{table} WHERE key = 'k{id}'
`
)

// cqlRows compare the adapter with its own library.
func cqlRows() group {
	r := row{
		name: "cql-op", work: "client CPU for a prepared write or read by key, on one core / a Go loop on the same library", unit: "ns",
		target: target{atMost: 1.2}, runs: 3, prepare: prepareCQL,
	}
	if _, err := exec.LookPath("taskset"); err != nil {
		r.skip = "taskset is not installed"
	}
	if err := cqltest.Missing(); err != nil {
		r.skip = err.Error()
	}
	return group{"cql", []row{r}}
}

func prepareCQL(b *builder) (ours, peer sample, err error) {
	pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
	if err != nil {
		return nil, nil, err
	}
	loop, err := b.build(".", "./peers/cql", "")
	if err != nil {
		return nil, nil, err
	}
	server, err := cqltest.Start(cqltest.Options{})
	if err != nil {
		return nil, nil, err
	}
	b.stopServer = server.Stop
	script := filepath.Join(b.dir, "cql.yaml")
	peer = process{loop, server.Address, strconv.Itoa(cqlClients), strconv.Itoa(cqlOps)}.cpuOnOneCore(cqlOps)
	err = errors.Join(
		os.WriteFile(script, fmt.Appendf(nil, cqlScript, cqlClients, cqlOps/2), 0o600),
		server.Session.Query("CREATE KEYSPACE bench WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}").Exec(),
		server.Session.Query("CREATE TABLE bench.pairs (key text PRIMARY KEY, value bigint)").Exec(),
	)
	if err == nil {
		_, err = peer() // This warms the server up.
	}
	return process{pdrun, "run", script, "hosts=" + server.Address, "--quiet"}.cpuOnOneCore(cqlOps), peer, err
}

// cpuOnOneCore is a client's user and system time for each op, its start included.
func (p process) cpuOnOneCore(ops int) sample {
	return func() (float64, error) {
		cmd := process{"taskset", "--cpu-list", "0"}.command(p...)
		cmd.Stderr = nil
		if out, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%s: %w\n%s", p[0], err, out)
		}
		return float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(ops), nil
	}
}
