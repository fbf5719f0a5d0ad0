//go:build unix

package runfiles

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inDirWith moves to a new directory that holds the named files, each with the text "old".
func inDirWith(t *testing.T, names ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, name := range names {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func begin(t *testing.T, path, text string) (*Set, *Output) {
	t.Helper()
	s := new(Set)
	o, err := s.Output("--out", path)
	require.NoError(t, err)
	_, err = io.WriteString(o, text)
	require.NoError(t, err)
	return s, o
}

func end(t *testing.T, s *Set, completed bool) []string {
	t.Helper()
	notes, err := s.Close(completed)
	require.NoError(t, err)
	return notes
}

func TestOnlyACompletedRunReplacesAFile(t *testing.T) {
	inDirWith(t, "a.csv")
	s, _ := begin(t, "a.csv", "some")
	assert.Equal(t, "old", contents(t, "a.csv"), "as a kill would leave it")
	assert.Equal(t, []string{"a.csv is unchanged; what this run wrote is in a.csv.partial"}, end(t, s, false))
	assert.Equal(t, []string{"old", "some"}, []string{contents(t, "a.csv"), contents(t, "a.csv.partial")})

	s, _ = begin(t, "a.csv", "all")
	assert.Empty(t, end(t, s, true))
	assert.Equal(t, "all", contents(t, "a.csv"))
	assert.NoFileExists(t, "a.csv.partial")

	s, _ = begin(t, "new.csv", "some")
	assert.Empty(t, end(t, s, false))
	assert.Equal(t, "some", contents(t, "new.csv"))
}

func TestLinksAndPermissionsStay(t *testing.T) {
	inDirWith(t, "data/a.csv", "victim")
	require.NoError(t, os.Chmod("data/a.csv", 0o640))
	require.NoError(t, os.Symlink("../victim", "data/a.csv.partial"))
	for link, target := range map[string]string{"link.csv": "data/a.csv", "dangling.csv": "data/b.csv"} {
		require.NoError(t, os.Symlink(target, link))
		s, _ := begin(t, link, "new")
		end(t, s, true)
		assert.Equal(t, "new", contents(t, target))
		_, err := os.Readlink(link)
		require.NoError(t, err)
	}
	info, err := os.Stat("data/a.csv")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
	assert.Equal(t, "old", contents(t, "victim"))
}

func TestAnOpenDescriptorIsWrittenInPlace(t *testing.T) {
	inDirWith(t, "a.csv")
	held, err := os.OpenFile("a.csv", os.O_RDWR, 0)
	require.NoError(t, err)
	defer held.Close()
	s, _ := begin(t, fmt.Sprint("/dev/fd/", held.Fd()), "new")
	end(t, s, true)
	text, err := io.ReadAll(io.NewSectionReader(held, 0, 9))
	require.NoError(t, err)
	assert.Equal(t, "new", string(text))
}

func TestAFileWhosePartialCannotBeMadeIsCopiedOver(t *testing.T) {
	inDirWith(t, "a.csv", "a.csv.partial/kept")
	t.Setenv("TMPDIR", t.TempDir())
	s, _ := begin(t, "a.csv", "new")
	assert.Equal(t, "old", contents(t, "a.csv"))
	end(t, s, true)
	assert.Equal(t, "new", contents(t, "a.csv"))
	left, err := os.ReadDir(os.TempDir())
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestTwoRunsDoNotMixTheirRows(t *testing.T) {
	inDirWith(t, "a.csv")
	first, _ := begin(t, "a.csv", "first")
	second, _ := begin(t, "a.csv", "second")
	_, err := first.Close(true)
	require.ErrorContains(t, err, "another run")
	assert.Equal(t, "old", contents(t, "a.csv"))
	end(t, second, true)
	assert.Equal(t, "second", contents(t, "a.csv"))
}

func TestAFailureToCloseKeepsTheOldFile(t *testing.T) {
	inDirWith(t, "a.csv")
	s, o := begin(t, "a.csv", "new")
	require.NoError(t, o.file.Close())
	_, err := s.Close(true)
	require.ErrorIs(t, err, os.ErrClosed)
	assert.Equal(t, "old", contents(t, "a.csv"))
}

func TestAnOutputMayNotBeAnInputInEitherOrder(t *testing.T) {
	inDirWith(t, "in.partial", "in")
	require.NoError(t, os.Symlink("in.partial", "soft"))
	require.NoError(t, os.Link("in.partial", "hard"))
	for _, path := range []string{"./in.partial", "soft", "hard", "in"} {
		var early, late Set
		require.NoError(t, early.Reads("in.partial"))
		_, err := early.Output("--out", path)
		require.EqualError(t, err, "--out "+path+" would overwrite in.partial, which the run reads")

		_, err = late.Output("--out", path)
		require.NoError(t, err)
		require.ErrorContains(t, late.Reads("in.partial"), "would overwrite")
	}
}

func TestTwoOutputsMayNotBeOneFile(t *testing.T) {
	inDirWith(t, "dir/old")
	require.NoError(t, os.Symlink("dir", "alias"))
	for a, b := range map[string]string{"dir/old": "alias/old", "dir/new": "alias/new", "dir/sub/new": "alias/sub/new", "alias/old": "dir/old.partial"} {
		var s Set
		first, err := s.Output("one", a)
		require.NoError(t, err)
		_, err = s.Output("two", b)
		require.ErrorContains(t, err, "the same file")
		again, err := s.Output("one", "./"+a)
		require.NoError(t, err)
		assert.Same(t, first, again)
	}
	var s Set
	for _, writer := range []string{"one", "two"} {
		_, err := s.Output(writer, os.DevNull)
		require.NoError(t, err)
	}
}
