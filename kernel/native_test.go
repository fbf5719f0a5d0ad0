package kernel

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/native"
)

// hybrid has native calls before, between and after closures.
const hybrid = `input cycle: u64
extern seed: u64 = 3
const top := seed * 2
id := hash(cycle + seed)
wave := sin(unit_interval(id))
out := f64_to_u64(abs_f64(wave) * 1000.0) + mod(id, 7)
below := hash_range(id, top)
part := div_wire(id, seed)
tick := counter()
other := this_or(id, seed)
text := "{id}"
`

func needNative(t testing.TB) {
	t.Helper()
	if err := native.Probe(native.Map); err != nil {
		t.Skip(err)
	}
}

func withMapper(m native.Mapper) Option {
	return func(c *config) error { c.Config.Mapper = m; return nil }
}

func mustCompile(t testing.TB, src string, opts ...Option) *Program {
	t.Helper()
	p, err := Compile(src, opts...)
	require.NoError(t, err)
	return p
}

func firstRows(t *testing.T, p *Program, name string) (rows []Value) {
	t.Helper()
	st, err := p.NewState()
	require.NoError(t, err)
	for cycle := range uint64(20) {
		st.SetInputs(cycle)
		v, err := st.Pull(name)
		require.NoError(t, err)
		rows = append(rows, v)
	}
	return rows
}

func nativeReport(t *testing.T, p *Program) string {
	t.Helper()
	text, err := p.Explain("engines", "nodes")
	require.NoError(t, err)
	return regexp.MustCompile(" +").ReplaceAllString(text, " ")
}

func TestNativeRunsAroundClosures(t *testing.T) {
	needNative(t)
	p := mustCompile(t, hybrid)
	require.Equal(t, Native, p.Engine())
	assert.Equal(t, firstRows(t, mustCompile(t, hybrid, WithEngine(Interpreter)), "out"), firstRows(t, p, "out"))
	text := nativeReport(t, p)
	for call, reason := range map[string]native.Reason{
		"hash_add": native.Lowered, "abs_f64": native.Lowered, "sin": native.NoLowering, "hash_range": native.LateConstants,
		"div_wire": native.MayFail, "counter": native.Observable, "this_or": native.HandlesNone, "printf": native.Spans,
	} {
		assert.Regexp(t, " "+call+`\(.* `+reason.String()+"\n", text)
	}
}

func TestNativeLeavesAHostsFunctionAlone(t *testing.T) {
	for name, f := range map[string]any{
		"hash":       func(uint64) uint64 { return 7 },
		"hash_add":   func(uint64) uint64 { return 7 },
		"u64_as_f64": func(uint64) float64 { return 7 },
	} {
		src := "input cycle: u64\nx := " + name + "(cycle)"
		want := firstRows(t, mustCompile(t, src, WithFunc(name, f), WithEngine(Interpreter)), "x")
		assert.Equal(t, want, firstRows(t, mustCompile(t, src, WithFunc(name, f)), "x"), name)
	}
}

func TestNativeFallsBackWhenMemoryIsRefused(t *testing.T) {
	refuse := func([]byte) ([]byte, func(), error) { return nil, nil, syscall.EACCES }
	p := mustCompile(t, hybrid, WithEngine(Native), withMapper(refuse))
	assert.Equal(t, Closure, p.Engine())
	assert.Equal(t, firstRows(t, mustCompile(t, hybrid, WithEngine(Interpreter)), "out"), firstRows(t, p, "out"))
	text, err := p.core().View(refuse).Text("engines")
	require.NoError(t, err)
	assert.Contains(t, text, "the native engine falls back to closures here: ")
	if native.Probe(native.Map) == nil {
		assert.Contains(t, text, "executable memory was refused: permission denied")
	}
}

func TestNativeCodeIsFreedWithItsProgram(t *testing.T) {
	needNative(t)
	var mapped, freed atomic.Int32
	p := mustCompile(t, hybrid, withMapper(func(code []byte) ([]byte, func(), error) {
		memory, free, err := native.Map(code)
		mapped.Add(1)
		return memory, func() { free(); freed.Add(1) }, err
	}))
	st, err := p.NewState()
	require.NoError(t, err)
	for cycle := range uint64(5) { // The state alone keeps the code.
		runtime.GC()
		st.SetInputs(cycle)
		_, err = st.Pull("out")
		require.NoError(t, err)
	}
	require.EqualValues(t, 1, mapped.Load())
	require.Zero(t, freed.Load())
	runtime.KeepAlive(st)
	assert.Eventually(t, func() bool { runtime.GC(); return freed.Load() == 1 }, 10*time.Second, time.Millisecond)
}

func hashChain(bindings int) string {
	var src strings.Builder
	src.WriteString("input x0: u64\n")
	for i := range bindings {
		fmt.Fprintf(&src, "x%d := hash(x%d)\n", i+1, i)
	}
	return src.String()
}

func TestNativeStopsAtItsLimit(t *testing.T) {
	needNative(t)
	src := hashChain(4100) + "y := sum(x4100" + strings.Repeat(", x0", 64) + ")"
	p := mustCompile(t, src)
	assert.Equal(t, firstRows(t, mustCompile(t, src, WithEngine(Closure)), "y"), firstRows(t, p, "y"))
	text, _, _ := strings.Cut(nativeReport(t, p), "nodes\n")
	assert.Contains(t, text, " 4096 native\n 5 "+native.PastLimit.String())
}

func TestEnginesPageHasTheExclusions(t *testing.T) {
	page, err := os.ReadFile("../docs/engines.md")
	require.NoError(t, err)
	table := "| A call that | Why it stays a closure |\n| --- | --- |\n"
	for _, e := range native.Exclusions() {
		table += "| " + e.What + " | " + e.Why + " |\n"
	}
	assert.Contains(t, strings.ReplaceAll(string(page), "\r\n", "\n"), table+"\n")
}

func BenchmarkCompileByEngine(b *testing.B) {
	for _, bindings := range []int{10, 20000} {
		src := hashChain(bindings)
		for _, engine := range []Engine{Closure, Native} {
			b.Run(fmt.Sprint(bindings, "/", engine), func(b *testing.B) {
				for b.Loop() {
					mustCompile(b, src, WithEngine(engine))
				}
			})
		}
	}
}
