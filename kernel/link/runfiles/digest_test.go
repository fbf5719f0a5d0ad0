package runfiles

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADigestCoversTheMiddleOfALargeFile(t *testing.T) {
	const size = 80 << 20
	file, err := os.Create(filepath.Join(t.TempDir(), "data"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(size))
	before, err := digestOf(file.Name())
	require.NoError(t, err)
	_, err = file.WriteAt([]byte{1}, size/2)
	require.NoError(t, err)
	after, err := digestOf(file.Name())
	require.NoError(t, err)
	assert.NotEqual(t, before, after)
}
