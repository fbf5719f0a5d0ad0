package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// workerRows measure what it costs to coordinate, as a share of one core over the whole process, start-up included.
func workerRows() group {
	const source = "phases: {get: {adapter: http, concurrency: 64, rate: 3200, duration: 5s, ops: {user: {uri: '/users/{cycle}'}}}}"
	return group{"workers", []row{{
		name: "coordinator-cpu", work: "A coordinator of 32 workers, each at 100 ops/s / one core", unit: "% of a core",
		target: target{atMost: 0.1}, runs: 3,
		prepare: func(b *builder) (sample, sample, error) {
			pdrun, err := b.build(repoRoot, "./cmd/pdrun", "")
			if err != nil {
				return nil, nil, err
			}
			file := filepath.Join(b.dir, "workers.yaml")
			return func() (float64, error) { return coordinate(pdrun, file, 32) },
				func() (float64, error) { return 100, nil },
				os.WriteFile(file, []byte(source), 0o600)
		},
	}}}
}

func coordinate(pdrun, file string, workers int) (percent float64, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	var addrs []string
	for range workers {
		cmd := process{pdrun, "worker"}.command()
		cmd.Stderr = nil // Its log would break up the table.
		out, err := cmd.StdoutPipe()
		if err != nil {
			return 0, err
		}
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }() // Its status can only say that it was killed.
		line, err := bufio.NewReader(out).ReadString('\n')
		if err != nil {
			return 0, fmt.Errorf("a worker gave no address: %w", err)
		}
		addrs = append(addrs, strings.TrimSpace(line))
	}
	cmd := process{pdrun, "run", file, "base_url=" + server.URL, "--workers", strings.Join(addrs, ",")}.command()
	cmd.Stderr = nil
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, out)
	}
	return 100 * float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(time.Since(began)), nil
}
