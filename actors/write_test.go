package actors_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t testing.TB, params map[string]any, opts ...kernel.Option) *actors.Runtime {
	t.Helper()
	before := goleak.IgnoreCurrent()
	r, err := actors.Start(params, opts...)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, r.Close())
		assert.Zero(t, r.Live(), "idle actors have no goroutine, so goleak cannot see them")
		goleak.VerifyNone(t, before)
	})
	return r
}

func child(t testing.TB, parent *actors.Scope, name, src string, opts ...kernel.Option) *actors.Scope {
	t.Helper()
	s, err := parent.Child(name, src, opts...)
	require.NoError(t, err)
	return s
}

// numbers is the CSV of the column n for the cycles below count.
func numbers(count uint64) string {
	var b strings.Builder
	b.WriteString("n\n")
	for i := range count {
		fmt.Fprintln(&b, i)
	}
	return b.String()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestFormats(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "extern none: u64\nn := cycle\nabsent := none\nempty := ''\ntext := '=a,\"b\"'")
	for want, format := range map[string]emit.Format{
		"n,absent,empty,text\n7,,\"\",\"=a,\"\"b\"\"\"\n":           emit.CSV(),
		"n,absent,empty,text\n7,,\"\",\"'=a,\"\"b\"\"\"\n":          emit.Spreadsheet(),
		`{"n":7,"absent":null,"empty":"","text":"=a,\"b\""}` + "\n": emit.JSONL(),
		"n=7 absent= empty= text==a,\"b\"\n":                        emit.Map(),
		"":                                                          emit.None(),
	} {
		var out bytes.Buffer
		report, err := s.Write(t.Context(), &out, actors.Rows{Start: 7, Cycles: 1, Format: format})
		require.NoError(t, err)
		assert.Equal(t, actors.Report{Cycles: 1}, report)
		assert.Equal(t, want, out.String())
	}
}

func TestBadColumnsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "extern n: u64")
	for want, columns := range map[string][]string{"no outputs": nil, "'n' is named twice": {"n", "n"}, "unknown wire": {"m"}} {
		var out bytes.Buffer
		_, err := s.Write(t.Context(), &out, actors.Rows{Cycles: 1, Columns: columns})
		require.ErrorContains(t, err, want)
		assert.Empty(t, out.String())
	}
}

func TestRowsAreInOrderForAnyFibersAndChunks(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := cycle")
	const cycles = 400_003 // enough for one huge chunk to spill
	want := numbers(cycles)
	for _, fibers := range []int{1, 3, 200} {
		for _, chunk := range []int{0, 77, 200_000} {
			var out bytes.Buffer
			_, err := s.Write(t.Context(), &out, actors.Rows{Cycles: cycles, Fibers: fibers, Chunk: chunk})
			require.NoError(t, err)
			require.Equal(t, len(want), out.Len())
			require.Zero(t, strings.Compare(want, out.String()), "%d fibers, chunks of %d", fibers, chunk)
		}
	}
}

func TestExactlyTheRowsBeforeAFailureAreWritten(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := in_range(cycle, 0, 4999)")
	var out bytes.Buffer
	report, err := s.Write(t.Context(), &out, actors.Rows{Cycles: 100_000, Fibers: 8, Chunk: 100})
	require.ErrorContains(t, err, "cycle 5000: wire 'n'")
	assert.EqualValues(t, 5000, report.Cycles)
	assert.Equal(t, numbers(5000), out.String())
}

func TestCancellingLeavesWholeRows(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := cycle")
	ctx, cancel := context.WithCancel(t.Context())
	var out bytes.Buffer
	report, err := s.Write(ctx, &out, actors.Rows{Cycles: 1 << 60, Fibers: 5, Chunk: 100, Progress: func(rows uint64) {
		if rows > 1000 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, numbers(report.Cycles), out.String())
}

func TestAFailingWriterFailsTheRun(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := cycle")
	full := errors.New("full")
	for want, fail := range map[string]func() (int, error){
		"full":        func() (int, error) { return 0, full },
		"short write": func() (int, error) { return 0, nil },
		"panic: full": func() (int, error) { panic(full) },
		"exited":      func() (int, error) { runtime.Goexit(); return 0, nil },
	} {
		writes := 0
		_, err := s.Write(t.Context(), writerFunc(func(p []byte) (int, error) {
			if writes++; writes > 3 {
				return fail()
			}
			return len(p), nil
		}), actors.Rows{Cycles: 1 << 40, Fibers: 4})
		require.ErrorContains(t, err, want)
		assert.Equal(t, 4, writes)
	}
}

func TestFibersStayWithinTheWindow(t *testing.T) {
	var highest atomic.Uint64
	s := child(t, start(t, nil).Root(), "s", "n := seen(cycle)", kernel.WithFunc("seen", func(c uint64) uint64 {
		for old := highest.Load(); c > old && !highest.CompareAndSwap(old, c); {
			old = highest.Load()
		}
		return c
	}))
	_, err := s.Write(t.Context(), writerFunc(func(p []byte) (int, error) { return len(p), nil }), actors.Rows{
		Cycles: 20_000, Fibers: 2, Chunk: 10, Progress: func(rows uint64) { assert.Less(t, highest.Load(), rows+6*10) },
	})
	require.NoError(t, err)
}

func TestRowsSurvivePanics(t *testing.T) {
	var tries [3000]atomic.Int32
	s := child(t, start(t, nil).Root(), "s", "n := flaky(cycle)", kernel.WithFunc("flaky", func(c uint64) uint64 {
		if c%100 == 7 && tries[c].Add(1) <= 2 {
			panic("flaky")
		}
		return c
	}))
	var out bytes.Buffer
	report, err := s.Write(t.Context(), &out, actors.Rows{Cycles: 3000, Fibers: 3})
	require.NoError(t, err)
	assert.Equal(t, actors.Report{Cycles: 3000, Restarts: 60}, report)
	assert.Equal(t, numbers(3000), out.String())
}

func TestARowThatAlwaysPanicsIsNamed(t *testing.T) {
	s := child(t, start(t, nil).Root(), "s", "n := broken(cycle)", kernel.WithFunc("broken", func(c uint64) uint64 {
		if c == 777 {
			panic("broken")
		}
		return c
	}))
	var out bytes.Buffer
	report, err := s.Write(t.Context(), &out, actors.Rows{Cycles: 3000, Fibers: 3})
	require.ErrorContains(t, err, "cycle 777: 3 panics in a row, the last: broken")
	assert.Equal(t, numbers(report.Cycles), out.String())
}

func TestRowsCommitOnceEach(t *testing.T) {
	outer, inner := counting(t)
	var out bytes.Buffer
	_, err := inner.Write(t.Context(), &out, actors.Rows{Cycles: 2000, Fibers: 4, Chunk: 50, Columns: []string{"id"}})
	require.NoError(t, err)
	assertCommitted(t, outer, 2000)
}

func TestColumnsMayNameOuterWires(t *testing.T) {
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		outer := child(t, start(t, map[string]any{"region": "eu"}).Root(), "outer", "shared n := 4\ntwice := n * 2")
		s := child(t, outer, "s", "id := cycle", kernel.WithEngine(engine))
		rows := actors.Rows{Cycles: 2, Columns: []string{"region", "id", "n", "twice"}}
		assert.Equal(t, "region,id,n,twice\neu,0,4,8\neu,1,4,8\n", written(t, s, rows))
	}
}
