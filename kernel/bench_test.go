package kernel_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

const benchRows = 512

// eachBenchProgram visits each program in testdata/bench in each form, with a function that encodes its next batch.
func eachBenchProgram(tb testing.TB, visit func(name string, next func() error)) {
	tb.Helper()
	for _, name := range []string{"ladder", "users", "orders", "documents", "floats", "vectors", "tiles"} {
		src, err := os.ReadFile("../testdata/bench/" + name + ".polydat")
		require.NoError(tb, err)
		heading, _, _ := strings.Cut(string(src), "\n")
		outputs := strings.Split(strings.TrimSpace(strings.TrimPrefix(heading, "// Run with --outputs")), ",")
		visit(name+"/csv", batchEncoder(tb, string(src), outputs, kernel.CSVForm))
		visit(name+"/json", batchEncoder(tb, string(src), outputs, kernel.JSONForm))
	}
}

func batchEncoder(tb testing.TB, src string, outputs []string, form kernel.Form) func() error {
	tb.Helper()
	_, st := started(tb, src, kernel.WithOutputs(outputs...))
	batch, err := st.NewBatch(outputs...)
	require.NoError(tb, err)
	before := make([]string, len(outputs))
	for i := 1; i < len(before); i++ {
		before[i] = ","
	}
	encoder := batch.NewEncoder(form, before, "\n")
	var text []byte
	var cycle uint64
	return func() error {
		n, err := batch.Fill(cycle, benchRows)
		cycle += uint64(n)
		text = encoder.Append(text[:0])
		return err
	}
}

func BenchmarkPrograms(b *testing.B) {
	eachBenchProgram(b, func(name string, next func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := next(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchRows), "ns/row")
		})
	})
}

func TestBenchProgramsDoNotAllocate(t *testing.T) {
	eachBenchProgram(t, func(name string, next func() error) {
		run := func() { require.NoError(t, next()) }
		run() // Scratch space grows in the first batches.
		assert.Zero(t, testing.AllocsPerRun(5, run), name)
	})
}
