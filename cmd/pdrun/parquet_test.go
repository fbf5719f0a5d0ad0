package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// encodings has columns for each encoding, and columns that change theirs within a row group.
const encodings = `id := cycle
h := hash(cycle)
rising := cycle / 4 * 32
around_sign := 9223372036854770000 + cycle
wide := h >> 8
around_sign32 := (2147470000 + cycle) as u32
wide32 := (h >> 36) as u32
any32 := (h >> 32) as u32
tiny := (to_i64(h % 256) - 128) as i8
signed := to_i64(h >> 9) - 18014398509481984
same := 7
drift := if cycle < 9000 { h % 5 } else if cycle < 17000 { cycle } else { h }
sparse := if h % 7 == 0 { cycle } else { null }
late := if cycle > 10000 { "n{h % 3}" } else { null }
nothing := if cycle > 1G { "x" } else { null }
price := ((to_i64(h % 2000001) - 1000000) as decimal(7)) * 0.01
day := ("1960-01-01" as date) + h % 9000
real := to_f64(h % 100000) - 50000.0
root := sqrt(to_f64(h % 50) - 1.0)
flag := if h % 5 == 0 { null } else { h % 3 == 0 } as bool
plan := one_of(h, "", "é", "seven 7", "eight 88", "a longer choice", "a longer choicé")
email := "user{h}@example.com"
text_drift := if cycle < 9000 { "few{h % 9}" } else { "many{cycle}" }
long := hashed_lorem_extract(h, 0, 200)
key := hashed_uuid(h) as uuid
foreign := hashed_uuid(h % 40) as uuid
vector := hash_vec(cycle, cycle % 4)
`

const encodingRows = "20001"

func writeEncodings(t *testing.T, path, flags string) []byte {
	t.Helper()
	mustRun(t, encodings, append([]string{"run", "-", "--cycles", encodingRows, "--out", path}, strings.Fields(flags)...)...)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestParquetBytesDependOnlyOnTheRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.parquet")
	want := writeEncodings(t, path, "--fibers 1")
	assert.Contains(t, string(want), "pdrun version "+strings.Trim(buildVersion(), "()"))
	for _, flags := range []string{"--fibers 3 --chunk 77", "--engine interpreter --compression Snappy"} {
		assert.True(t, bytes.Equal(want, writeEncodings(t, path, flags)), flags)
	}
	assert.Less(t, len(writeEncodings(t, path, "--compression zstd")), len(want))
	assert.Greater(t, len(writeEncodings(t, path, "--compression none")), len(want))

	assert.Contains(t, runSource(t, "x := 1", "--emit parquet --compression lzo").stderr, "takes snappy, zstd or none")
	assert.Contains(t, runSource(t, "x := 1", "--compression zstd").stderr, "applies to parquet, not to csv")
}

func TestPyarrowAndDuckDBFilterEachEncoding(t *testing.T) {
	python, dir := pythonWithReaders(t), t.TempDir()
	writeEncodings(t, filepath.Join(dir, "want.arrow"), "")
	for _, codec := range []string{"snappy", "zstd"} {
		writeEncodings(t, filepath.Join(dir, codec+".parquet"), "--compression "+codec)
	}
	out, err := exec.Command(python, "testdata/parquet_filters.py", dir).CombinedOutput()
	require.NoError(t, err, string(out))
}
