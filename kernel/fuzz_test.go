package kernel_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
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
// Nor does it matter where a workload file holds it.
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
	for _, src := range []string{
		"id = hash(cycle)", "id", "x := 1_000",
		"extern n: u64 = 3\np := for a in 1..{n}, b in x,y\nq := for p where {a} > 1 order shuffle/2\nfor q {\nv := \"{a}{b}\"\n}",
		"for (a, b) in zip_cycle(1..3, fib(4)), c in 0..{a} {\nfor d in [a, b] {\nv := c + d\n}\n}",
		"for [for k in 1,2, for k in 0.5,1.5] order reverse_lex {\nv := k\n}",
		"for a in normal(0, 1) on 0.0..2.0, b in 0..4 order sobol/3 {\nv := a\n}",
		"cursor c = range(0, 90) over \"10%..30%\"\nv := c.cursor.end_ordinal + c.ordinal",
		"for p in partitions(\"10%,~5,20x2,... largest_first\", 90) {\ncursor c = range(0, 90) over p\nv := c.ordinal\n}",
		"cursor c = until_passes(2, 3)\ntile t := \"@for k in all(c) sep \\\"-\\\" {${k | 02}}\"",
		"input n: u64\ntile t : json := {\"a\": \"x${n | x}\", \"b\": [@for k in 0..3 { ${n + k} }], \"c\": @if n { true } @else { null }}",
		"input n: u64\nm := n % 4\np := for k in 0..{m}\ntile a : csv := \"${n: str},@for p {${k!}}\"\ntile b : csv := <<<${a},${n | >4}>>>",
		"input n: u64\nt := polytile_json(<<<{\"a\": [\"@for k in 0..2\", \"${k}\"], \"@if n\": {\"b\": \"${n}\"}}>>>)",
	} {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if len(src) > 4<<10 || touchesHost.MatchString(src) || allocates.MatchString(src) && large.MatchString(src) {
			t.Skip()
		}
		want, got := outcomes(t, src, kernel.WithEngine(kernel.Interpreter)), outcomes(t, src, kernel.WithEngine(kernel.Closure))
		alone, indented := outcomes(t, "", asPart("", src, "\n")), outcomes(t, "", asPart(strings.Repeat("# c\n", 2000), src, "\n    "))
		if !varies.MatchString(src) {
			require.Equal(t, want, got)
			require.Equal(t, alone, indented)
		}
	})
}

// asPart writes the source into a document, after other text and with the given line breaks.
func asPart(before, src, lineBreak string) kernel.Option {
	return link.WithStanza(stanza.Program{
		Document: stanza.Document{Text: before + strings.ReplaceAll(src, "\n", lineBreak)},
		Parts:    []stanza.Part{{Text: src, Offset: len(before)}},
	})
}

// outcomes lists the value of each wire at a few cycles, or else the stage that failed. Messages are left out, because
// a fused node may word its failure differently.
func outcomes(t *testing.T, src string, opt kernel.Option) []string {
	t.Helper()
	failed := func(stage string, err error) string {
		require.NotContains(t, err.Error(), "panic: ")
		return stage + " fails"
	}
	noFiles := link.SealedBundle(nil) // It keeps data sets and modules on the disk out of reach.
	p, err := kernel.Compile(src, opt, link.WithBundle(noFiles))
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
