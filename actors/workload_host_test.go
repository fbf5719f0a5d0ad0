package actors_test

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// loadOf gives a workload whose ops go to d.
func loadOf(t *testing.T, d driver.Driver, src string) actors.Load {
	t.Helper()
	drivers := map[string]driver.Driver{"test": d}
	w, err := workload.Load("w.yaml", []byte(strings.ReplaceAll(src, "\t", "  ")),
		workload.Options{Overrides: map[string]string{"adapter": "test"}, Adapters: driver.Adapters(drivers)})
	require.NoError(t, err)
	return actors.Load{Workload: w, Drivers: drivers}
}

func startLoad(t *testing.T, s *actors.Scope, name string, l actors.Load) *actors.Run {
	t.Helper()
	run, err := s.StartWorkload(t.Context(), name, l)
	require.NoError(t, err)
	return run
}

func find(t *testing.T, s *actors.Scope, path string) *actors.Scope {
	t.Helper()
	found, err := s.Find(path)
	require.NoError(t, err)
	return found
}

// sentAfter sleeps, and gives what the driver has had by then.
func (e *echo) sentAfter(d time.Duration) []string {
	time.Sleep(d)
	synctest.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sent[:len(e.sent):len(e.sent)]
}

func assertEachCycleOnce(t *testing.T, sent []string) {
	t.Helper()
	want := make([]string, len(sent))
	for i := range want {
		want[i] = strconv.Itoa(i)
	}
	assert.ElementsMatch(t, want, sent)
}

func TestWorkloadsRunAtOnceBeneathAHostsScope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt := start(t, nil)
		shop, err := rt.Root().Child("shop", "shared price := 1\nshared sold := 0")
		require.NoError(t, err)
		d := &echo{}
		l := loadOf(t, d, `phases: {buy: {rate: 1, duration: 1h, bindings: "sold := sold + 1\np := price", ops: {o: "{p}"}}}`)
		a, b := startLoad(t, shop, "a", l), startLoad(t, shop, "b", l)
		_, err = shop.StartWorkload(t.Context(), "a", l)
		require.ErrorIs(t, err, scopetree.ErrDuplicateChild)
		assert.Equal(t, "/shop/a/buy", find(t, a.Scope(), "buy").Path())
		assert.Equal(t, "/shop/b/buy", find(t, rt.Root(), "b/buy").Path())
		_, err = shop.Find("buy")
		require.ErrorContains(t, err, "matches both")

		d.sentAfter(time.Second / 2)
		require.NoError(t, shop.SetWire("price", 2))
		assert.Equal(t, []string{"1", "1", "2", "2"}, d.sentAfter(time.Second))
		a.Drain()
		figures, err := a.Wait()
		require.NoError(t, err)
		assert.True(t, figures.Interrupted)
		_, err = shop.Find("a/buy")
		require.ErrorIs(t, err, actors.ErrNoScope)
		assert.Len(t, d.sentAfter(time.Second), 5)
		sold, err := shop.Pull("sold")
		require.NoError(t, err)
		assert.Equal(t, "5", sold.String())

		require.NoError(t, shop.End())
		figures, err = b.Wait()
		require.ErrorIs(t, err, scopetree.ErrEnded)
		assert.Equal(t, uint64(3), figures.Phases[0].Ops[0].Count)
		assert.Equal(t, actors.Live{Scopes: 1}, rt.Live())
	})
}

func TestAPhaseIsPacedAnewByItsTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := &echo{}
		run := startLoad(t, start(t, nil).Root(), "w", loadOf(t, d, `phases: {p: {rate: 10, concurrency: 4, duration: 1h, ops: {o: "{cycle}"}}}`))
		phase := find(t, run.Scope(), "p")
		assert.Len(t, d.sentAfter(950*time.Millisecond), 10)
		require.NoError(t, phase.SetWire("target_rate", 0))
		assert.Len(t, d.sentAfter(time.Minute), 10)
		require.NoError(t, phase.SetWire("target_rate", 100))
		assert.Len(t, d.sentAfter(time.Second), 110)
		run.Drain()
		figures, err := run.Wait()
		require.NoError(t, err)
		assert.False(t, figures.Phases[0].Complete)
		assertEachCycleOnce(t, d.sent)
	})
}

func TestAPhaseIsResizedByItsTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var busy atomic.Int64
		d := &echo{answer: func(context.Context, string) (string, error) {
			busy.Add(1)
			defer busy.Add(-1)
			time.Sleep(time.Second)
			return "", nil
		}}
		rt := start(t, nil)
		run := startLoad(t, rt.Root(), "w", loadOf(t, d, `phases: {p: {concurrency: 2, cycles: 100, ops: {o: "{cycle}"}}}`))
		for _, fibers := range []int{8, 1, 3} {
			require.NoError(t, find(t, run.Scope(), "p").SetWire("target_concurrency", fibers))
			d.sentAfter(2100 * time.Millisecond)
			assert.Equal(t, []int{fibers, fibers}, []int{int(busy.Load()), rt.Live().Fibers})
		}
		_, err := run.Wait()
		require.NoError(t, err)
		assert.Len(t, d.sent, 100)
		assertEachCycleOnce(t, d.sent)
	})
}

func TestAPanicIsTheOpsError(t *testing.T) {
	d := &echo{answer: func(_ context.Context, stmt string) (string, error) {
		if stmt == "1" {
			panic("a bug")
		}
		return "", nil
	}}
	l := loadOf(t, d, `phases: {p: {cycles: 100, concurrency: 4, thresholds: ["errors < 1"], ops: {o: "{cycle % 2}"}}}`)
	figures, err := start(t, nil).RunWorkload(t.Context(), l)
	require.NoError(t, err)
	assert.Equal(t, []uint64{50, 50}, []uint64{figures.Phases[0].Errors, figures.Phases[0].Restarts})
	assert.False(t, figures.Held())
}

func TestTheHostSeesItsDriversError(t *testing.T) {
	d := &echo{answer: func(context.Context, string) (string, error) { return "", fs.ErrPermission }}
	_, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, d, `phases: {p: {ops: {o: x}}}`))
	require.ErrorIs(t, err, fs.ErrPermission)
	assert.ErrorAs(t, err, new(*actors.OpError))
}

// closing is a driver that counts its open sessions, and calls onClose as each closes.
type closing struct {
	echo
	open    atomic.Int64
	onClose func() error
}

type closingSession struct {
	echoSession
	driver *closing
}

func (c *closing) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	c.open.Add(1)
	return closingSession{echoSession{&c.echo, ops}, c}, nil
}

func (*closing) Close() error { panic("the driver is the host's to close") }

func (s closingSession) Close() error {
	s.driver.open.Add(-1)
	return s.driver.onClose()
}

func TestNoCallbackLeaksASessionOrKillsTheProcess(t *testing.T) {
	errFull := errors.New("disk full")
	for name, sabotage := range map[string]func(*closing, *actors.Load){
		"Close fails":   func(d *closing, _ *actors.Load) { d.onClose = func() error { return errFull } },
		"Close panics":  func(d *closing, _ *actors.Load) { d.onClose = func() error { panic(errFull) } },
		"Status panics": func(_ *closing, l *actors.Load) { l.Status = func(report.Status) { panic(errFull) } },
		"Warn panics":   func(_ *closing, l *actors.Load) { l.Warn = func(*actors.OpError) { panic(errFull) } },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := &closing{onClose: func() error { return nil }}
				d.answer = func(context.Context, string) (string, error) { return "", errors.New("no") }
				l := loadOf(t, d, `phases: {p: {rate: 5, concurrency: 4, duration: 3s, errors: warn, ops: {o: x}}}`)
				sabotage(d, &l)
				figures, err := startLoad(t, start(t, nil).Root(), "w", l).Wait()
				require.ErrorIs(t, err, errFull)
				assert.Len(t, figures.Phases, 1)
				assert.Zero(t, d.open.Load())
			})
		})
	}
}

type sessionless struct{}

func (sessionless) Open(context.Context, []*workload.Op) (driver.Session, error) { return nil, nil }

func TestADriversSlipsAreNamed(t *testing.T) {
	const source = `phases: {p: {ops: {o: x}}}`
	_, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, sessionless{}, source))
	require.ErrorContains(t, err, "neither a session nor an error")
	nameless := &echo{answer: func(context.Context, string) (string, error) { return "", &driver.Error{Err: fs.ErrClosed} }}
	_, err = start(t, nil).RunWorkload(t.Context(), loadOf(t, nameless, source))
	require.ErrorContains(t, err, "DriverError: file already closed")
}

func TestASetOfOneHoleKeepsItsNumber(t *testing.T) {
	d := &echo{}
	runWhole(t, d, `
scenarios: {default: [{for_each: "k in 1, 2", phases: [{set: {m: "{k}"}, phases: [p]}]}]}
phases: {p: {ops: {o: "{{m + 1}}"}}}`)
	assert.Equal(t, []string{"2", "3"}, d.sent)
}
