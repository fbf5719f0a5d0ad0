package actors_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// load starts an endless run that must be cut short by End, and returns once it has begun.
func load(t *testing.T, runs *sync.WaitGroup, s *actors.Scope, each func(context.Context, uint64, *state) error) {
	t.Helper()
	begun := make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	runs.Go(func() {
		defer begin()
		_, err := s.Run(t.Context(), actors.Job{Cycles: endless, Fibers: 4, Each: func(ctx context.Context, cycle uint64, st *state) error {
			begin()
			return each(ctx, cycle, st)
		}})
		assert.ErrorIs(t, err, scopetree.ErrEnded)
	})
	<-begun
}

func TestEndUnderLoad(t *testing.T) {
	outer, inner := counting(t)
	prepared, err := inner.Prepare("x := 1")
	require.NoError(t, err)
	var runs sync.WaitGroup
	for _, s := range []*actors.Scope{outer, inner} {
		load(t, &runs, s, func(_ context.Context, _ uint64, st *state) error {
			read(t, st, "count")
			return nil
		})
	}
	require.NoError(t, outer.End())
	runs.Wait()

	for _, s := range []*actors.Scope{outer, inner} {
		errs := map[string]error{"SetInputs": s.SetInputs(1), "SetWire": s.SetWire("count", 1), "Commit": s.Commit(), "End": s.End()}
		_, errs["Pull"] = s.Pull("count")
		_, errs["NewState"] = s.NewState()
		_, errs["Child"] = s.Child("c", "x := count")
		_, errs["Prepare"] = s.Prepare("x := 1")
		_, errs["Spawn"] = s.Spawn("c", prepared)
		_, errs["Run"] = s.Run(t.Context(), actors.Job{})
		_, errs["Write"] = s.Write(t.Context(), io.Discard, actors.Rows{Cycles: 1})
		for call, err := range errs {
			require.ErrorIs(t, err, scopetree.ErrEnded, "%s on %s", call, s.Path())
		}
	}
}

func TestScopesEndInnermostFirst(t *testing.T) {
	r := start(t, nil)
	a := child(t, r.Root(), "a", "shared x := 1")
	b := child(t, a, "b", "shared y := 2")
	c := child(t, b, "c", "z := x + y")
	innermost := child(t, c, "d", "shared w := 4")
	var runs sync.WaitGroup
	load(t, &runs, c, func(ctx context.Context, _ uint64, st *state) error {
		<-ctx.Done()
		assert.ErrorIs(t, innermost.End(), scopetree.ErrEnded) // This waits until it has ended.
		assert.Equal(t, 4, r.Live().Scopes)
		assert.Equal(t, []uint64{1, 2, 3}, []uint64{read(t, a, "x"), read(t, b, "y"), read(t, st, "z")})
		return nil
	})
	require.NoError(t, a.End())
	assert.Equal(t, actors.Live{Scopes: 1}, r.Live())
	runs.Wait()
}

func TestEndReleasesWiresThoughHandlesAreKept(t *testing.T) {
	outer := child(t, start(t, nil).Root(), "outer", "shared cell := ''\nextern text: str = ''")
	inner := child(t, outer, "inner", "a := cell\nb := text")
	var held []weak.Pointer[byte]
	for _, name := range []string{"cell", "text"} {
		big := strings.Repeat(name, 1<<16)
		require.NoError(t, outer.SetWire(name, big))
		held = append(held, weak.Make(unsafe.StringData(big))) //nolint:gosec // only to watch the string's memory
		_, err := inner.Pull(name)
		require.NoError(t, err)
	}
	_, err := inner.Write(t.Context(), io.Discard, actors.Rows{Cycles: 2})
	require.NoError(t, err)
	runtime.GC()
	require.True(t, held[0].Value() != nil && held[1].Value() != nil, "the wires hold these very strings")

	require.NoError(t, outer.End())
	for try := 0; try < 100 && (held[0].Value() != nil || held[1].Value() != nil); try++ {
		runtime.GC() // The actors' goroutines may not have left yet.
	}
	assert.Nil(t, held[0].Value())
	assert.Nil(t, held[1].Value())
	runtime.KeepAlive([]*actors.Scope{outer, inner})
}

func TestEndRacesChildrenRunsAndCrashes(t *testing.T) {
	r := start(t, nil)
	for range 40 {
		outer := child(t, r.Root(), "outer", "shared n := 0")
		var racers sync.WaitGroup
		for i := range 3 {
			racers.Go(func() {
				s, err := outer.Child(strconv.Itoa(i), "n := n + 1")
				if err == nil {
					_, err = s.Run(t.Context(), actors.Job{Cycles: endless, Fibers: 3})
				}
				assert.ErrorIs(t, err, scopetree.ErrEnded)
			})
		}
		var crashed sync.Map
		load(t, &racers, outer, func(_ context.Context, cycle uint64, _ *state) error {
			if _, again := crashed.LoadOrStore(cycle, true); !again {
				panic("crash")
			}
			return nil
		})
		var first atomic.Int32
		for range 2 {
			racers.Go(func() {
				if outer.End() == nil {
					first.Add(1)
				}
			})
		}
		racers.Wait()
		require.EqualValues(t, 1, first.Load())
		require.Equal(t, actors.Live{Scopes: 1}, r.Live())
	}
}

// The scope cannot stop until Each returns, so a call from Each must not wait for that.
func TestEachMayStartScopesAndRunsWhileItsScopeEnds(t *testing.T) {
	r := start(t, nil)
	for range 200 {
		s := child(t, r.Root(), "s", "n := cycle")
		prepared, err := s.Prepare("m := n")
		require.NoError(t, err)
		var runs sync.WaitGroup
		load(t, &runs, s, func(_ context.Context, cycle uint64, _ *state) error {
			if cycle%2 == 1 {
				_, err := s.Run(t.Context(), actors.Job{Cycles: 1})
				return err
			}
			inner, err := s.Spawn(strconv.FormatUint(cycle, 10), prepared)
			if err != nil {
				return err
			}
			return inner.End()
		})
		require.NoError(t, s.End())
		runs.Wait()
	}
}

func TestAChildsNameIsFreeOnceItEnds(t *testing.T) {
	r := start(t, nil)
	first := child(t, r.Root(), "s", "shared n := 1")
	before := r.Live()
	_, err := r.Root().Child("s", "shared n := 2")
	require.ErrorIs(t, err, scopetree.ErrDuplicateChild)
	assert.Equal(t, before, r.Live())
	assert.Equal(t, "/s/s", child(t, first, "s", "m := n").Path())

	require.NoError(t, first.End())
	second := child(t, r.Root(), "s", "shared n := 3")
	require.ErrorIs(t, first.End(), scopetree.ErrEnded)
	assert.EqualValues(t, 3, read(t, second, "n"))
}

func TestAPreparedChildStartsAfreshEachTime(t *testing.T) {
	outer := child(t, start(t, nil).Root(), "outer", "extern x: u64 = 1")
	prepared, err := outer.Prepare("const captured := x\nshared own := 0")
	require.NoError(t, err)
	for i := range uint64(3) {
		require.NoError(t, outer.SetWire("x", i))
		s, err := outer.Spawn(strconv.FormatUint(i, 10), prepared)
		require.NoError(t, err)
		require.NoError(t, outer.SetWire("x", 99))
		assert.Equal(t, i, read(t, s, "captured"))
		assert.Zero(t, read(t, s, "own"))
		require.NoError(t, s.SetWire("own", 5))
	}
	_, err = outer.Prepare("y := nowhere")
	require.ErrorIs(t, err, kernel.ErrUnknownWire)
}

func TestTwoRuntimesShareNothing(t *testing.T) {
	one, two := start(t, map[string]any{"step": 1}), start(t, map[string]any{"step": 2})
	var scopes []*actors.Scope
	var runs sync.WaitGroup
	for _, r := range []*actors.Runtime{one, two} {
		s := child(t, child(t, r.Root(), "outer", "shared n := 0"), "inner", "n := n + step")
		scopes = append(scopes, s)
		runs.Go(func() {
			_, err := s.Run(t.Context(), actors.Job{Cycles: 1000})
			assert.NoError(t, err)
		})
	}
	runs.Wait()
	assert.EqualValues(t, 1000, read(t, scopes[0], "n"))
	require.NoError(t, one.Close())
	assert.EqualValues(t, 2000, read(t, scopes[1], "n"))
}

// A process of its own catches what goes to streams that were opened before the test.
func TestNothingIsPrinted(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, "-test.run=TestEndRaces|TestGoexit|TestTheThirdPanic") //nolint:gosec // this test binary
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+t.TempDir())
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	printed, _, _ := strings.Cut(string(out), "coverage: ")
	assert.Equal(t, "PASS\n", printed)
}
