package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/redis/redistest"
)

const redisValues = `params: {adapter: redis}
bindings: |
  blob := bytes_from_hash(cycle, 2)
phases:
  values:
    cycles: 200
    ops:
      binary:
        pipeline: [[SET, b, "{blob}"], [GET, b], [GET, none], [INCRBY, "n{cycle}", -9007199254740993], [MGET, b, none]]
        binary: true
        capture: {got: /1, n: /3, items: "/4:count", nothing: "/2:count"}
        verify: got == to_hex(blob) && "{n}" == "-9007199254740993" && items == 2 && nothing == 0 && count == 5
      present: {command: [GET, b], verify: count == 1}
      absent: {command: [GET, none], verify: count == 0}
`

func TestRedis(t *testing.T) {
	const password = "hunter2-hunter2"
	s, dir := redistest.New(t, "--requirepass", password), t.TempDir()
	url, values, report := fmt.Sprintf("url=redis://:%s@127.0.0.1:%d", password, s.Port), filepath.Join(dir, "v.yaml"), filepath.Join(dir, "r.json")
	require.NoError(t, os.WriteFile(values, []byte(redisValues), 0o600))
	for _, file := range []string{examples + "cache.yaml", values} {
		got := pdrun(t, "", "run", file, url, "--report", report)
		require.Zero(t, got.status, got.stderr)
		assert.NotContains(t, got.stdout+got.stderr+contents(t, report), password)
	}
	got := pdrun(t, "", "run", examples+"cache.yaml", url, "sessions=2000", "--phase", "serve")
	assert.Contains(t, got.stderr, "VerifyFailed")
	assert.NotContains(t, got.stdout+got.stderr, password)
}
