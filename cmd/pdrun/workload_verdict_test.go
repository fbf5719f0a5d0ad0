//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultsGiveStatusThreeHereAndOnWorkers(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int64
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/hang":
			<-r.Context().Done()
		case r.URL.Path == "/refuse", attempts.Add(1)%2 == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer s.Close()
	path := tempFile(t, "w.yaml", `params: {adapter: http}
phases:
  hangs: {rate: 100, duration: 50ms, grace: 100ms, ops: {get: {uri: /hang}}}
  refused: {cycles: 3, errors: counter, ops: {get: {uri: /refuse}}}
  flaky: {cycles: 2, tries: 3, ops: {get: {uri: /flaky}}}
  unmeasured: {cycles: 2, warmup: 1h, errors: counter, ops: {get: {uri: /refuse}}}`)
	for _, where := range [][]string{nil, {"--workers", startWorker(t).addr}} {
		data := tempFile(t, "r.json", "")
		args := append([]string{"run", path, "base_url=" + s.URL, "--report", data}, where...)
		got := pdrunProcess(t, append(args, "--phase", "hangs,refused,flaky")...)
		require.Equal(t, statusMissed, got.status, got.stderr)
		assert.Contains(t, got.stderr, "FAILED: hangs: the grace ran out")
		assert.Contains(t, got.stderr, "FAILED: refused: no op succeeded")
		phases := readReport(t, data).Phases
		assert.Equal(t, []uint64{5, 2}, []uint64{phases[0].Errors, phases[2].Retries})
		assert.True(t, phases[2].Held())

		got = pdrunProcess(t, append(args, "--phase", "unmeasured")...)
		assert.Equal(t, statusFailure, got.status, got.stderr)
		assert.Contains(t, got.stderr, "nothing was measured")
	}
}
