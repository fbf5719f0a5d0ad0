package actors_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// A change that keeps a file's size and its old time is seen only by parsing it again.
func TestNestedScopesShareOneParse(t *testing.T) {
	dir, root := t.TempDir(), start(t, nil).Root()
	for _, text := range []string{"one", "two"} {
		path := filepath.Join(dir, "data")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		scope := child(t, root, text, `a := file_line_at(0, "data")`, kernel.WithFile(filepath.Join(dir, "main.polydat")))
		a, err := scope.Pull("a")
		require.NoError(t, err)
		assert.Equal(t, "one", a.String())
	}
}
