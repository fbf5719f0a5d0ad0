package main

import (
	"compress/gzip"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutIsCompressedByItsExtension(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rows.JSONL.GZ")
	require.Equal(t, statusOK, runSource(t, "n := cycle", "--cycles 4 --shard 1/2 --out "+path).status)
	r, err := gzip.NewReader(strings.NewReader(contents(t, path)))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.Equal(t, []string{`{"n":2}`, `{"n":3}`}, strings.Fields(string(text)))
}

func TestBadShardsAreUsageErrors(t *testing.T) {
	for _, shard := range []string{"2/2", "0/0", "1", "-1/4", "a/b"} {
		got := runSource(t, "n := cycle", "--shard "+shard)
		assert.Equal(t, statusUsage, got.status, shard)
		assert.Contains(t, got.stderr, "as in 0/4")
	}
}
