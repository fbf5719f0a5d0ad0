package kernel_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

func TestSealedBundleAnswersOnlyFromItsContents(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	require.NoError(t, os.Mkdir("lib", 0o700))
	for path, text := range map[string]string{
		"lib/twice.polydat": "twice(n: u64) -> (out: u64) := { out := n * 2 }", "sent.txt": "a\nb\nc\n", "own.txt": "private\n",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	t.Setenv("SENT", "first")
	t.Setenv("TMPDIR", "/first")
	eval := func(b *link.Bundle, expr string) (string, error) {
		return kernel.Eval[string](expr, kernel.WithLib("lib"), link.WithBundle(b))
	}
	const expr = `printf("{} {} {} {}", file_line_at(twice(1), "sent.txt"), env("SENT"), env_or("OWN", "unset"), tmp_dir())`
	recording := link.NewBundle()
	got, err := eval(recording, expr)
	require.NoError(t, err)
	require.Equal(t, "c first unset /first", got)
	reads := recording.Reads()

	require.NoError(t, os.RemoveAll("lib"))
	require.NoError(t, os.Remove("sent.txt"))
	for _, name := range []string{"SENT", "OWN", "TMPDIR"} {
		t.Setenv(name, "private")
	}
	sealed := link.SealedBundle(reads)
	again, err := eval(sealed, expr)
	require.NoError(t, err)
	assert.Equal(t, got, again)

	for expr, cause := range map[string]string{
		`file_line_at(0, "own.txt")`: "does not exist", `env("OWN")`: "is not set", `fft_analyze(1.0, "out.jsonl", 2)`: "writes a file",
	} {
		_, err = eval(sealed, expr)
		require.ErrorContains(t, err, cause, expr)
	}
	_, err = sealed.ReadFile(filepath.Join(dir, "own.txt"))
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = kernel.Compile("", kernel.WithLib(dir), link.WithBundle(sealed))
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestFilesThatAreOnlySearchedStayOutOfTheBundle(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"other.polydat": "len := private * 2", "rand.polydat": "private (((", "twice.polydat": "private := 1",
		"used.polydat": "twice(n: u64) -> (out: u64) := { out := n * 2 }",
	})
	eval := func(b *link.Bundle) {
		p, err := kernel.Compile(withCycle+`a := twice(len("abc")) + rand("a") % 1`, kernel.WithFile(dir+"/main.polydat"), link.WithBundle(b))
		require.NoError(t, err)
		st, err := p.NewState()
		require.NoError(t, err)
		assert.Equal(t, "6", shown(t, st, "a"))
	}
	recording := link.NewBundle()
	eval(recording)
	reads := recording.Reads()
	for _, read := range reads {
		assert.NotContains(t, read.Text, "private")
	}
	require.NoError(t, os.RemoveAll(dir))
	sealed := link.SealedBundle(reads)
	eval(sealed)
}
