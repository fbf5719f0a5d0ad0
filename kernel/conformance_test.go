package kernel_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// conformanceCase is one line of a file in testdata/conformance: a program, and the values that Polydat gives.
type conformanceCase struct {
	Name    string
	Source  string
	Error   bool // compiling must fail
	Outputs []string
	Types   []string
	Tags    []string
	Rows    []conformanceRow
}

type conformanceRow struct {
	Cycle uint64    `json:",string"`
	Out   []*string // display forms; nil is None
}

func TestConformance(t *testing.T) {
	paths, err := filepath.Glob("../testdata/conformance/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".jsonl"), func(t *testing.T) {
			t.Parallel()
			for _, c := range readConformanceCases(t, path) {
				for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
					t.Run(c.Name+"/"+engine.String(), func(t *testing.T) { c.run(t, engine) })
				}
			}
		})
	}
}

func readConformanceCases(t *testing.T, path string) []conformanceCase {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	var cases []conformanceCase
	for decoder := json.NewDecoder(file); decoder.More(); {
		var c conformanceCase
		require.NoError(t, decoder.Decode(&c))
		require.True(t, c.Error || len(c.Rows) > 0, "%s expects nothing", c.Name)
		cases = append(cases, c)
	}
	require.NotEmpty(t, cases)
	return cases
}

func (c conformanceCase) run(t *testing.T, engine kernel.Engine) {
	program, err := kernel.Compile(c.Source, kernel.WithEngine(engine))
	if c.Error {
		require.Error(t, err, c.Source)
		return
	}
	require.NoError(t, err, c.Source)

	types := map[string]string{}
	for _, wire := range program.Wires() {
		types[wire.Name] = wire.Type.String()
	}
	for i, name := range c.Outputs {
		assert.Equal(t, c.Types[i], types[name], "type of %s", name)
	}
	c.pull(t, program)
	c.fill(t, program)
}

func (c conformanceCase) pull(t *testing.T, program *kernel.Program) {
	state, err := program.NewState()
	require.NoError(t, err)
	for _, row := range c.Rows {
		state.SetInputs(row.Cycle)
		for i, name := range c.Outputs {
			got, err := state.Pull(name)
			require.NoError(t, err)
			c.compare(t, "pulled", row, i, got)
		}
	}
}

// fill reads each row from a batch of its own, then from the middle of a long one, where the vector code runs.
func (c conformanceCase) fill(t *testing.T, program *kernel.Program) {
	const before, after = 37, 29 // so that neither the row nor the end falls on the edge of a vector
	state, err := program.NewState()
	require.NoError(t, err)
	batch, err := state.NewBatch(c.Outputs...)
	require.NoError(t, err)

	for _, row := range c.Rows {
		n, err := batch.Fill(row.Cycle, 1)
		require.NoError(t, err)
		require.Equal(t, 1, n)
		for i := range c.Outputs {
			c.compare(t, "alone in a batch", row, i, batch.Value(i, 0))
		}

		// A fill may stop short, at a neighbour that fails or when it goes row by row; the next one goes on from there.
		for at := before; ; {
			require.GreaterOrEqual(t, at, 0, "cycle %d fails only in a long batch", row.Cycle)
			n, err := batch.Fill(row.Cycle-uint64(at), at+1+after)
			if n > at {
				for i := range c.Outputs {
					c.compare(t, fmt.Sprintf("row %d of a batch", at), row, i, batch.Value(i, at))
				}
				break
			}
			if err != nil {
				n++
			}
			require.Positive(t, n)
			at -= n
		}
	}
}

func (c conformanceCase) compare(t *testing.T, how string, row conformanceRow, column int, got kernel.Value) {
	t.Helper()
	where := fmt.Sprintf("%s at cycle %d, %s", c.Outputs[column], row.Cycle, how)
	want, kind, text := row.Out[column], c.Types[column], got.String()
	require.Equal(t, want == nil, got.IsNone(), "is None: %s", where)
	if want == nil {
		return
	}
	if kind != "dyn" {
		assert.Equal(t, kind, got.Type().String(), where)
	}
	if strings.HasPrefix(kind, "reg_") { // the cases hold lanes without spaces
		text = strings.ReplaceAll(text, " ", "")
	}
	if kind == "f64" && slices.Contains(c.Tags, "libm") && nearlyEqual(text, *want) {
		return
	}
	assert.Equal(t, *want, text, where)
}

// nearlyEqual allows for the last digits, in which maths libraries differ.
func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && math.Abs(x-y) <= 1e-12*min(math.Abs(x), math.Abs(y))
}
