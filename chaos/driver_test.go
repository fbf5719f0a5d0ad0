package chaos_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func runPhase(t *testing.T, d driver.Driver, keys string) (*report.Report, error) {
	t.Helper()
	drivers := map[string]driver.Driver{"stdout": d}
	w, err := workload.Load("w.yaml", []byte("phases: {p: {"+keys+"}}"), workload.Options{Declarations: driver.Declarations(drivers)})
	require.NoError(t, err)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	return rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: drivers})
}

func TestTheSameSeedGivesTheSameFaults(t *testing.T) {
	for _, op := range []string{"{cycle}", "alike"} {
		var out bytes.Buffer
		play := func(d driver.Driver, fibers int) ([]string, map[string]uint64) {
			out.Reset()
			r, err := runPhase(t, d, fmt.Sprintf("cycles: 2000, concurrency: %d, errors: counter, ops: {a: %q}", fibers, op))
			require.NoError(t, err)
			return slices.Sorted(strings.Lines(out.String())), r.Phases[0].Ops[0].ErrorsByName
		}
		d := chaos.Driver(stdout.New(&out), chaos.Faults{Seed: 1, Errors: 0.2, Panics: 0.05})
		sent, errs := play(d, 1)
		assert.InDelta(t, 400, errs["Chaos"], 60)
		assert.InDelta(t, 100, errs["Panic"], 35)
		assert.Len(t, sent, 2000-int(errs["Chaos"]+errs["Panic"]))

		sentAgain, errsAgain := play(d, 8)
		assert.Equal(t, sent, sentAgain)
		assert.Equal(t, errs, errsAgain)
		_, others := play(chaos.Driver(stdout.New(&out), chaos.Faults{Seed: 2, Errors: 0.2, Panics: 0.05}), 1)
		assert.NotEqual(t, errs, others)
	}
}

func TestARetryCanSucceed(t *testing.T) {
	d := chaos.Driver(stdout.New(io.Discard), chaos.Faults{Errors: 0.1})
	r, err := runPhase(t, d, `cycles: 50, concurrency: 10, ops: {a: {stmt: "{cycle}", tries: 6}}`)
	require.NoError(t, err)
	assert.Positive(t, r.Phases[0].Retries)
	assert.EqualValues(t, 50, r.Phases[0].Rows)
}

func TestAStallEndsWithItsTimeOrItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := chaos.Driver(stdout.New(io.Discard), chaos.Faults{Stalls: 1, Stall: time.Hour})
		s, err := d.Open(t.Context(), []*workload.Op{{Name: "a"}})
		require.NoError(t, err)
		defer s.Close()
		began := time.Now()
		_, err = s.Do(t.Context(), 0, nil)
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = s.Do(ctx, 0, nil)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Hour+time.Second, time.Since(began))
	})
}

// bareDriver hides the optional interfaces of a driver.
type bareDriver struct{ driver.Driver }

func TestBadFaultsAreRefused(t *testing.T) {
	for want, f := range map[string]chaos.Faults{
		"Errors must be a share from 0 to 1, not 5":    {Errors: 5},
		"Panics must be a share from 0 to 1, not -0.1": {Panics: -0.1},
		"Stalls must be a share from 0 to 1, not NaN":  {Stalls: math.NaN()},
		"add up to 1.2":                 {Errors: 0.6, Panics: 0.6},
		"Stall must be a time above 0,": {Stalls: 0.1},
	} {
		for _, d := range []driver.Driver{stdout.New(io.Discard), bareDriver{stdout.New(io.Discard)}} {
			_, err := runPhase(t, chaos.Driver(d, f), "ops: {a: x}")
			require.ErrorContains(t, err, want)
		}
	}
	_, err := runPhase(t, chaos.Driver(nil, chaos.Faults{}), "ops: {a: x}")
	require.ErrorContains(t, err, "no driver to wrap")
}

func TestTheWrapperChangesNothingElse(t *testing.T) {
	inner := stdout.New(io.Discard)
	assert.Implements(t, (*driver.Checker)(nil), chaos.Driver(inner, chaos.Faults{}))
	assert.Equal(t, driver.DeclarationOf(inner).Fields[3], driver.DeclarationOf(chaos.Driver(inner, chaos.Faults{})).Fields[3])
	assert.NotImplements(t, (*driver.Checker)(nil), chaos.Driver(bareDriver{inner}, chaos.Faults{}))
	assert.NotImplements(t, (*driver.Declarer)(nil), chaos.Driver(bareDriver{inner}, chaos.Faults{}))

	// An old file is replaced only when the run's end reaches the driver.
	file := filepath.Join(t.TempDir(), "ops.txt")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
	_, err := runPhase(t, chaos.Driver(inner, chaos.Faults{}), fmt.Sprintf("params: {filename: %q}, ops: {a: new}", file))
	require.NoError(t, err)
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "new\n", string(text))

	stalling := chaos.Driver(inner, chaos.Faults{Stalls: 0.1, Stall: time.Millisecond})
	require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{Driver: stalling, Op: `{stmt: "{token}"}`, Echoes: true}))
}
