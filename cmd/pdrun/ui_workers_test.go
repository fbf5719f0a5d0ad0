//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestUISteersWorkers(t *testing.T) {
	t.Setenv("PDRUN_TOKEN", "")
	server, worker := newTarget(t, httptest.NewServer), startWorker(t)
	s := startSteered(t, tempFile(t, "w.yaml", `
bindings: |
  extern visits: f64 = 10
  extern page: u64 = 1
  next := page + 1
phases: {p: {adapter: http, rate: "{visits}", duration: 1h, ops: {get: {uri: "/{next}"}}}}`),
		"base_url="+server.URL, "page=4", "--workers", worker.addr)
	s.awaitStatus(`"ops":[1-9]`)
	put := func(path, value string, want int) {
		code, text := s.call("PUT", "/wires/"+path, value)
		assert.Equal(t, want, code, text)
	}
	put("page", "6", http.StatusOK)
	assert.Eventually(t, func() bool { return server.take()["/7"] > 0 }, 30*time.Second, 20*time.Millisecond)
	put("visits", "-1", http.StatusBadRequest)
	put("visits", "37", http.StatusOK)
	put("p/target_concurrency", "3", http.StatusOK)
	s.awaitStatus(`"target_rate":37\b`)
	s.awaitStatus(`"concurrency":3\b`)
	assert.NotContains(t, s.drain().stderr, "coordinator")
}
