package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
)

// httpRows measure a whole process's CPU time for each request, the inverse of requests per CPU second.
func httpRows() group {
	const concurrency, duration = "16", "2s"
	return group{"http", []row{{
		name: "http-get", work: "CPU time for a GET, unpaced, 16 at once / vegeta", unit: "µs/request",
		target: target{atMost: 1}, runs: 3,
		prepare: func(b *builder) (sample, sample, error) {
			ours, err := b.build(repoRoot, "./cmd/pdrun", "")
			if err != nil {
				return nil, nil, err
			}
			peer, err := b.build(".", "./peers/vegeta", "")
			if err != nil {
				return nil, nil, err
			}
			// Only pdrun computes a path for each request.
			file := filepath.Join(b.dir, "http.yaml")
			source := fmt.Sprintf("phases:\n  get:\n    adapter: http\n    concurrency: %s\n    duration: %s\n"+
				"    ops: {user: {uri: '/users/{hash(cycle) %% 100000}'}}\n", concurrency, duration)
			return perRequest(func(url string) process { return process{ours, "run", file, "--quiet", "base_url=" + url} }),
				perRequest(func(url string) process { return process{peer, url + "/users/12345", concurrency, duration} }),
				os.WriteFile(file, []byte(source), 0o600)
		},
	}}}
}

// perRequest runs a client against a loopback server in this process, which counts the requests.
func perRequest(client func(url string) process) sample {
	return func() (float64, error) {
		var served atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			served.Add(1)
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"id": 12345, "name": "Ada"}`) // The client reports a lost reply.
		}))
		defer server.Close()
		cmd := client(server.URL).command()
		cmd.Stderr = nil // A run's summary would break up the table.
		if out, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%w: %s", err, out)
		}
		if served.Load() == 0 {
			return 0, errors.New("no request reached the server")
		}
		cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		return float64(cpu.Microseconds()) / float64(served.Load()), nil
	}
}
