package library

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestBodiesGiveTheirSize(t *testing.T) {
	const size = 8000
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rows"), []byte(strings.Repeat("1\n", size/2)), 0o600))
	n, one, half := value.OfU64(size), value.OfU64(1), value.OfF64(0.5)
	file, wide := value.OfStr("rows"), value.OfStr("\u4e00-\u9fff")
	for name, consts := range map[string][]value.Value{
		"byte_image_extract": {n, one, one},
		"char_image_extract": {value.OfStr("a-z"), n, one, one},
		"char_buf":           {wide},
		"combinations":       {wide},
		"dist_normal":        {half, half},
		"dist_zipf":          {n, half},
		"fft_analyze":        {file, n},
		"file_line_at":       {file},
		"jsonl_row_count":    {file},
	} {
		body, err := Lookup(name).Make(&fn.Call{Consts: consts, Dir: dir})
		require.NoError(t, err, name)
		assert.GreaterOrEqual(t, body.Size, size, name)
	}
}
