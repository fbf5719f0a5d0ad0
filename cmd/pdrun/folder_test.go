package main

import (
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filesIn gives the contents of every file beneath dir, by its path from there.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = contents(t, filepath.Join(dir, path))
		}
		return err
	}))
	return files
}

func TestPartitionNamesAreEscaped(t *testing.T) {
	for value, name := range map[string]string{
		"k=a":           "k=a",
		"k=":            "k=",
		"k=../a b/é=%+": "k=..%2Fa%20b%2F%C3%A9%3D%25%2B",
		"k=..":          "k=.%2E",
		"k=NULL":        "k=%4EULL",
		"--start=0":     "k=__HIVE_DEFAULT_PARTITION__",
	} {
		dir := t.TempDir()
		got := pdrun(t, "extern k: str\nn := cycle", "run", "-", value, "--cycles=2", "--outputs=n", "--partition-by=k", "--out", dir)
		require.Equal(t, statusOK, got.status, got.stderr)
		assert.Equal(t, map[string]string{name + "/pdrun-0-of-1.csv": "n\n0\n1\n"}, filesIn(t, dir))
	}
}

func TestAFolderHoldsOneRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "rows")
	run := func(src, flags string) result {
		return runSource(t, src, "--partition-by k --no-header --out "+dir+" "+flags)
	}
	const src = "k := cycle % 2\nn := cycle"
	require.Equal(t, statusOK, run("k := cycle\nn := 7", "--cycles 5").status)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k=4", ".notes"), []byte("mine"), 0o600))

	for _, shard := range []string{"0/2", "1/2", "1/2"} {
		require.Equal(t, statusOK, run(src, "--cycles 4 --shard "+shard).status)
	}
	want := map[string]string{
		"k=0/pdrun-0-of-2.csv": "0\n", "k=1/pdrun-0-of-2.csv": "1\n", "k=0/pdrun-1-of-2.csv": "2\n", "k=1/pdrun-1-of-2.csv": "3\n",
		"k=4/.notes": "mine",
	}
	require.Equal(t, want, filesIn(t, dir))

	for src, cause := range map[string]string{
		"k := 1\nn := in_range(cycle, 0, 999)": "cycle 1000",
		"k := cycle\nn := 1":                   "more than 10000 values",
		"k := cycle":                           "leaves no column",
		"n := cycle":                           "no column 'k'",
		"n := 1\nk := \"" + strings.Repeat("x", 300) + `"`: "the limit is 255",
	} {
		assert.Contains(t, run(src, "--cycles 20K").stderr, cause)
		assert.Equal(t, want, filesIn(t, dir), "a run that fails changes nothing")
	}

	want["k=0/part-0.csv"] = "theirs"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k=0", "part-0.csv"), []byte("theirs"), 0o600))
	assert.Contains(t, run(src, "").stderr, "part-0.csv is not a part that pdrun wrote")
	assert.Equal(t, want, filesIn(t, dir))
}

func TestACompressedPartIsAWholeDocument(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a.json.gz")
	require.Equal(t, statusOK, runSource(t, "k := cycle % 2\nn := cycle", "--cycles 4 --partition-by k --out "+dir).status)
	r, err := gzip.NewReader(strings.NewReader(filesIn(t, dir)["k=1/pdrun-0-of-1.json.gz"]))
	require.NoError(t, err)
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.JSONEq(t, `[{"n":1},{"n":3}]`, string(text))
}

func TestAFolderIsTheSameAtAnyFiberCount(t *testing.T) {
	src := "k := hash(cycle) % 3\nn := cycle\ns := \"{n}" + strings.Repeat("x", 1000) + `"`
	for _, name := range []string{"a.json", "a.csv.zst", "a.parquet", "a.arrow"} {
		var runs []map[string]string
		for _, fibers := range []string{"1", "3 --chunk 7"} {
			dir := filepath.Join(t.TempDir(), name)
			got := runSource(t, src, "--cycles 9K --partition-by k --out "+dir+" --fibers "+fibers)
			require.Equal(t, statusOK, got.status, got.stderr)
			runs = append(runs, filesIn(t, dir))
		}
		assert.Len(t, runs[0], 3)
		assert.True(t, assert.ObjectsAreEqual(runs[0], runs[1]), name)
	}
}
