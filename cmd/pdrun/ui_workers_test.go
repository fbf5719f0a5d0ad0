//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUIRefusesWhatWorkersCannotFollow(t *testing.T) {
	t.Setenv("PDRUN_TOKEN", "")
	server, worker := newTarget(t, httptest.NewServer), startWorker(t)
	s := startSteered(t, tempFile(t, "w.yaml", `
bindings: |
  extern visits: f64 = 10
  extern page: u64 = 1
  extern unread: u64 = 1
  next := page + 1
phases: {p: {adapter: http, rate: "{visits}", duration: 1h, ops: {get: {uri: "/{next}"}}}}`),
		"base_url="+server.URL, "page=4", "--workers", worker.addr)
	s.awaitStatus(`"ops":[1-9]`)
	for _, path := range []string{"visits", "page", "p/target_rate"} {
		code, text := s.call("PUT", "/wires/"+path, "5")
		assert.Equal(t, http.StatusBadRequest, code, path)
		assert.Contains(t, text, "runs on workers")
	}
	code, text := s.call("PUT", "/wires/unread", "5")
	assert.Equal(t, http.StatusOK, code, text)
	s.drain()
	assert.Contains(t, server.take(), "/5")
}
