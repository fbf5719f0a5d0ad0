package kernel_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

var (
	// touchesHost matches the functions that read or write files or the environment.
	touchesHost = regexp.MustCompile(`csv_|jsonl_|file_line_at|fft_analyze|env|tmp_dir|emit_row`)
	// varies matches the functions that give each state its own values.
	varies = regexp.MustCompile(`random_|_millis|thread_id|counter`)
	// allocates matches the calls whose arguments set the size of a value or a table.
	allocates = regexp.MustCompile(`char_buf|bytes|image|_vec|vector|lorem|zipf|pad|format_f64|printf|random_|alpha_|partition|subdivide`)
	// large matches the ways to write a large number.
	large = regexp.MustCompile(`\d{5}|\d[KMGTPxXe]|<<|\*`)
)

// FuzzCompile holds that no source panics, and that the engines agree on every wire of a source that compiles.
func FuzzCompile(f *testing.F) {
	paths, err := filepath.Glob("../testdata/conformance/*.jsonl")
	require.NoError(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		for line := range bytes.Lines(text) {
			var c conformanceCase
			require.NoError(f, json.Unmarshal(line, &c))
			f.Add(c.Source)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		if len(src) > 4<<10 || touchesHost.MatchString(src) || allocates.MatchString(src) && large.MatchString(src) {
			t.Skip()
		}
		want, got := outcomes(t, src, kernel.Interpreter), outcomes(t, src, kernel.Closure)
		if !varies.MatchString(src) {
			require.Equal(t, want, got)
		}
	})
}

// outcomes lists the value of each wire at a few cycles, or else the stage that failed. Messages are left out, because
// a fused node may word its failure differently.
func outcomes(t *testing.T, src string, engine kernel.Engine) []string {
	t.Helper()
	failed := func(stage string, err error) string {
		require.NotContains(t, err.Error(), "panic: ")
		return stage + " fails"
	}
	p, err := kernel.Compile(src, kernel.WithEngine(engine))
	if err != nil {
		return []string{failed("compile", err)}
	}
	st, err := p.NewState()
	if err != nil {
		return []string{failed("start", err)}
	}
	var list []string
	for _, cycle := range []uint64{0, 7, math.MaxUint64} {
		st.SetInputs(cycle, cycle, cycle)
		for _, w := range p.Wires() {
			if v, err := st.Pull(w.Name); err != nil {
				list = append(list, failed(w.Name, err))
			} else {
				list = append(list, w.Name+" = "+v.String())
			}
		}
	}
	return list
}
