package kernel_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// TestDifferential holds every engine, by rows and by columns, to the interpreter on random programs.
//
// DIFFERENTIAL_TIME=10m runs that long from a fresh seed, DIFFERENTIAL_SEED=n replays one program,
// and DIFFERENTIAL_STRESS=1 keeps the collector and the profiler running meanwhile.
func TestDifferential(t *testing.T) {
	first, length := uint64(1), 2*time.Second
	var err error
	if text := os.Getenv("DIFFERENTIAL_TIME"); text != "" {
		first = uint64(rand.Uint32()) << 24
		length, err = time.ParseDuration(text)
		require.NoError(t, err)
	}
	if text := os.Getenv("DIFFERENTIAL_SEED"); text != "" {
		length = 0
		first, err = strconv.ParseUint(text, 10, 64)
		require.NoError(t, err)
	}
	if os.Getenv("DIFFERENTIAL_STRESS") == "1" {
		stressRuntime(t)
	}
	all, words := callables()
	programs, values := uint64(0), 0
	for began := time.Now(); programs == 0 || time.Since(began) < length; programs++ {
		seed := first + programs
		g := programmer{Rand: rand.New(rand.NewPCG(seed, 0)), all: all, words: words}
		c := comparison{t: t, Rand: g.Rand, seed: seed, writable: g.write()}
		c.run(g.source)
		values += c.values
	}
	t.Logf("%d programs from seed %d, %d values compared", programs, first, values)
	require.Positive(t, values)
}

// stressRuntime has signals and collections interrupt the engines until the test ends.
func stressRuntime(t *testing.T) {
	require.NoError(t, pprof.StartCPUProfile(io.Discard))
	var collector sync.WaitGroup
	collector.Go(func() {
		for t.Context().Err() == nil {
			runtime.GC()
		}
	})
	t.Cleanup(func() {
		collector.Wait()
		pprof.StopCPUProfile()
	})
}

// comparison takes one program through the same history on each engine.
type comparison struct {
	*rand.Rand
	t        *testing.T
	seed     uint64
	writable []kernel.Wire

	source    string
	names     []string
	reference *kernel.PolydatState
	subjects  []subject
	history   []string
	values    int
}

type subject struct {
	*kernel.PolydatState
	program   *kernel.Program
	batch     *kernel.Batch
	csv, json *kernel.Encoder
}

func (c *comparison) run(source string) {
	c.source = source
	p, err := kernel.Compile(source, kernel.WithEngine(kernel.Interpreter))
	c.must(err)
	c.reference, err = p.NewState()
	c.must(err)
	for _, w := range p.Wires() {
		c.names = append(c.names, w.Name)
	}
	// Wires that are not outputs can be fused away.
	var options []kernel.Option
	if c.IntN(3) == 0 {
		c.names = c.someNames()
		options = append(options, kernel.WithOutputs(c.names...))
		c.note("WithOutputs%v", c.names)
	}
	columns := c.someNames()
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		var s subject
		s.program, err = kernel.Compile(source, append(options, kernel.WithEngine(engine))...)
		c.must(err)
		s.PolydatState, err = s.program.NewState()
		c.must(err)
		s.batch, err = s.NewBatch(columns...)
		c.must(err)
		before := strings.Split(strings.Repeat(",", len(columns)), "")
		s.csv, s.json = s.batch.NewEncoder(kernel.CSVForm, before, "\n"), s.batch.NewEncoder(kernel.JSONForm, before, "\n")
		c.subjects = append(c.subjects, s)
	}
	for range 40 {
		switch n := c.IntN(12); {
		case n == 0:
			c.fill(columns)
			c.move()
		case n < 5 && len(c.writable) > 0:
			c.rewrite()
		case n < 11:
			c.move()
		}
		c.pull()
	}
}

func (c *comparison) someNames() (names []string) {
	for _, i := range c.Perm(len(c.names))[:1+c.IntN(min(len(c.names), 6))] {
		names = append(names, c.names[i])
	}
	return names
}

func (c *comparison) move() {
	coordinates := []uint64{edgeWord(c.Rand), edgeWord(c.Rand)}
	if c.IntN(2) == 0 {
		coordinates[c.IntN(2)] = 3 // so that one often stays as it was
	}
	c.note("SetInputs%v", coordinates)
	c.reference.SetInputs(coordinates...)
	for _, s := range c.subjects {
		s.SetInputs(coordinates...)
	}
}

func (c *comparison) rewrite() {
	w := anyOf(c.Rand, c.writable...)
	word, float := edgeWord(c.Rand), edgeFloat(c.Rand)
	x := map[kernel.Type]any{
		kernel.U64: word, kernel.U8: uint8(word), kernel.I64: int64(word), kernel.I32: int32(word), kernel.Bool: word%2 == 1,
		kernel.F64: float, kernel.F32: float32(float), kernel.Str: edgeText(c.Rand),
	}[w.Type]
	if c.IntN(5) == 0 {
		x = nil
	}
	c.note("SetWire(%s, %#v)", w.Name, x)
	want := exactly(kernel.Value{}, c.reference.SetWire(w.Name, x))
	for _, s := range c.subjects {
		c.same(want, exactly(kernel.Value{}, s.SetWire(w.Name, x)), s, "SetWire", w.Name)
	}
}

// pull reads other wires on each engine, in another order, so that their caches differ.
func (c *comparison) pull() {
	for _, s := range c.subjects {
		names := c.someNames()
		c.note("%v pulls %v", s.program.Engine(), names)
		for _, name := range names {
			want, err := c.reference.Pull(name)
			if err == nil && want.Type() == kernel.U64 && c.IntN(2) == 0 {
				output, err := kernel.OutputOf[uint64](s.program, name)
				c.must(err)
				got, err := output.Pull(s.PolydatState)
				c.must(err)
				c.same(want.String(), strconv.FormatUint(got, 10), s, "Output.Pull", name)
				continue
			}
			c.same(exactly(want, err), exactly(s.Pull(name)), s, "Pull", name)
		}
	}
}

func (c *comparison) fill(columns []string) {
	start, rows := edgeWord(c.Rand)-c.Uint64N(2)*8, 1+c.IntN(anyOf(c.Rand, 4, 40, 40, 40, 512))
	c.note("Fill(%d, %d) of %v", start, rows, columns)
	want := c.referenceRows(columns, start, rows)
	for _, s := range c.subjects {
		for done, failed := 0, false; done < rows && !failed; {
			n, err := s.batch.Fill(start+uint64(done), rows-done)
			failed = err != nil
			if end := done + n; end > len(want) || failed && (end < len(want) || end == rows) || !failed && n == 0 {
				c.fail("%v filled %d rows, with error %v; the interpreter gives %d", s.program.Engine(), end, err, len(want))
			}
			c.sameRows(s, columns, want[done:done+n])
			done += n
		}
	}
}

// referenceRows stops before the first row that fails.
func (c *comparison) referenceRows(columns []string, start uint64, rows int) (table [][]kernel.Value) {
	for i := range uint64(rows) {
		c.reference.SetCycle(start + i)
		var row []kernel.Value
		for _, name := range columns {
			v, err := c.reference.Pull(name)
			if err != nil {
				return table
			}
			row = append(row, v)
		}
		table = append(table, row)
	}
	return table
}

func (c *comparison) sameRows(s subject, columns []string, want [][]kernel.Value) {
	gotCSV, gotJSON := string(s.csv.Append(nil)), string(s.json.Append(nil))
	var csv, json []byte
	for i, row := range want {
		for j, v := range row {
			c.same(exactly(v, nil), exactly(s.batch.Value(j, i), nil), s, "row "+strconv.Itoa(i), columns[j])
			text := v.String()
			if text == "" && !v.IsNone() || strings.ContainsAny(text, ",\"\r\n") {
				text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
			document, err := v.MarshalJSON()
			c.must(err)
			csv, json = append(append(csv, ','), text...), append(append(json, ','), document...)
		}
		csv, json = append(csv, '\n'), append(json, '\n')
	}
	c.same(string(csv), gotCSV, s, "encoder", "CSV")
	c.same(string(json), gotJSON, s, "encoder", "JSON")
}

// exactly shows an outcome, and a float's bits.
func exactly(v kernel.Value, err error) string {
	switch {
	case err != nil:
		return "error: " + err.Error()
	case v.Type() == kernel.F64:
		x, _ := kernel.As[float64](v)
		return "f64 " + v.String() + " 0x" + strconv.FormatUint(math.Float64bits(x), 16)
	}
	return v.Type().String() + " " + v.String()
}

func (c *comparison) note(format string, args ...any) {
	c.history = append(c.history, fmt.Sprintf(format, args...))
}

func (c *comparison) same(want, got string, s subject, how, what string) {
	c.values++
	if want != got || strings.Contains(got, "panic: ") {
		c.fail("%v, %s, %s:\n got %.2000s\nwant %.2000s", s.program.Engine(), how, what, got, want)
	}
}

func (c *comparison) must(err error) {
	if err != nil {
		c.fail("%v", err)
	}
}

func (c *comparison) fail(format string, args ...any) {
	c.t.Fatalf("DIFFERENTIAL_SEED=%d\n%s\nthe last steps:\n%s\n\n%s", c.seed, c.source,
		strings.Join(c.history[max(0, len(c.history)-12):], "\n"), fmt.Sprintf(format, args...))
}
