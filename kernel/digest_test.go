package kernel_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// TestWriteDigests writes a digest of each conformance program's output on each engine to the file that DIGESTS
// names. `make test-arm64` compares the files of two architectures.
func TestWriteDigests(t *testing.T) {
	target := os.Getenv("DIGESTS")
	if target == "" {
		t.Skip("run by make test-arm64")
	}
	paths, err := filepath.Glob("../testdata/conformance/*.jsonl")
	require.NoError(t, err)
	var lines []byte
	for _, path := range paths {
		for _, c := range readConformanceCases(t, path) {
			if c.Error {
				continue
			}
			for _, engine := range []kernel.Engine{kernel.Closure, kernel.Native} {
				digest := sha256.New()
				t.Run(c.Name, func(t *testing.T) { c.write(t, digest, engine) })
				lines = fmt.Appendf(lines, "%s %s %s %x\n", filepath.Base(path), c.Name, engine, digest.Sum(nil))
			}
		}
	}
	require.NotEmpty(t, lines)
	require.NoError(t, os.WriteFile(target, lines, 0o600))
}

// write gives the text of small, middling and huge cycles, and the error of any that fails.
func (c conformanceCase) write(t *testing.T, w io.Writer, engine kernel.Engine) {
	const span = 100
	program, err := kernel.Compile(c.Source, kernel.WithEngine(engine))
	require.NoError(t, err)
	state, err := program.NewState()
	require.NoError(t, err)
	batch, err := state.NewBatch(c.Outputs...)
	require.NoError(t, err)
	encoder := batch.NewEncoder(kernel.CSVForm, slices.Repeat([]string{","}, len(c.Outputs)), "\n")
	for _, start := range []uint64{0, 1<<32 - span/2, 1<<63 - span/2} {
		for done := 0; done < span; {
			n, failure := batch.Fill(start+uint64(done), span-done)
			text := encoder.Append(nil)
			if done += n; failure != nil {
				text, done = append(text, failure.Error()...), done+1
			}
			_, err := w.Write(text)
			require.NoError(t, err)
		}
	}
}
