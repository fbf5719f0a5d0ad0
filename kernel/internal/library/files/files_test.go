package files

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/external"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestAnyTextLosesNoCellOrNamesALine(t *testing.T) {
	pieces := []string{",", ",", ";", "\t", "|", "\n", "\n", "\n", `"`, "a", "kg", "1", " ", "\r", "Total", "\u00a0", "sep=;\n"}
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		var text strings.Builder
		for range r.IntN(24) {
			text.WriteString(pieces[r.IntN(len(pieces))])
		}
		s, err := parseSheet(text.String(), "", rowRange{})
		if err == nil {
			err = s.fault
		}
		if err != nil {
			assert.Regexp(t, `^line [1-9]`, err.Error(), "%q", text.String())
			continue
		}
		for _, row := range s.rows {
			assert.LessOrEqual(t, int(row.width), len(s.header.cells), "%q", text.String())
			for alone, err := range records(s.raw(row)+"\n", s.separator) {
				require.NoError(t, err)
				assert.Equal(t, alone.cells, s.cellsOf(row), "%q", text.String())
			}
		}
	}
}

func TestAFileIsParsedAndCountedOnce(t *testing.T) {
	long, dir := strings.Repeat("x", 10000), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "csv"), []byte("a,b,c\n1,2,"+long), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "jsonl"), []byte(`{"a":1,"b":2,"c":"`+long+`"}`), 0o600))
	for _, name := range []string{"csv", "jsonl"} { // A fresh file is parsed once more when it has aged.
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Unix(1e9, 0)))
	}
	for _, record := range []*external.Record{external.Direct(), {}} {
		for file, field := range map[string]func(*call) (fn.Body, error){"csv": csvField, "jsonl": jsonlField} {
			size := func(column string) int {
				consts := []value.Value{value.OfStr(file), value.OfStr(column), value.OfStr(""), value.OfStr("")}
				body, err := build(field)(&fn.Call{Consts: consts, Dir: dir, External: record})
				require.NoError(t, err)
				return body.Size
			}
			assert.Greater(t, size("a"), len(long))
			assert.Less(t, size("b"), 100)
		}
	}
}
