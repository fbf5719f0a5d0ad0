//go:build unix

package main

import (
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWorkersReadControlsButSetNone(t *testing.T) {
	s, first, second := newTarget(t, httptest.NewServer), startWorker(t), startWorker(t)
	file := tempFile(t, "w.yaml", `
params: {adapter: http, rate: 500, concurrency: 4}
phases:
  reads:
    cycles: 8
    bindings: |
      r := control_u64("rate")
      n := control_u64("concurrency")
    ops: {get: {uri: "/{r}/{n}"}}
  sets: {bindings: 'x := control_set("rate", 9)', ops: {get: {uri: /set}}}`)
	got := pdrunProcess(t, "run", file, "base_url="+s.URL, "--workers", first.addr+","+second.addr)
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Equal(t, map[string]int{"/500/4": 8, "/set": 1}, s.take())
	assert.Contains(t, got.stderr, "phase 'sets' runs on the coordinator alone")
	assert.NotContains(t, got.stderr, "phase 'reads' runs")
}
