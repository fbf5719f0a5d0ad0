package actors_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestADryRunEndsALoopOverASharedWire(t *testing.T) {
	for condition, turns := range map[string]int{"n < 3": 10, "i < 3": 3} {
		var out strings.Builder
		_, err := runLoad(t, &echo{}, `
bindings: "shared n := 0"
scenarios: {default: [{do_while: `+condition+`, counter: i, phases: [p]}]}
phases: {p: {bindings: "n := n + 1", ops: {a: x}}}`, actors.Load{DryRun: &out})
		require.NoError(t, err)
		assert.Equal(t, turns, strings.Count(out.String(), "\n"), condition)
	}
}

func TestAFailureIsCountedAndNamesItsCauseButNoCapturedText(t *testing.T) {
	d := &echo{answer: func(context.Context, string) (string, error) { return `{"id": 7, "token": "hunter2"}`, nil }}
	for ops, want := range map[string]string{
		`a: {stmt: x, capture: {id: /id, t: /token}, verify: id == 8}`: "id == 8 (the reply has id = 7)",
		`a: {stmt: x, capture: {t: /token}, verify: t == "x"}`:         "(the reply has t = text of length 7)",
		`a: {stmt: x, capture: {t: /token}, verify: t + 1 == 2}`:       "cannot convert text to u64",
		`a: {stmt: x, capture: {id: /none}, verify: id == 8}`:          "(the reply has no id)",
		`a: {stmt: x, capture: {id: /none}}, b: "{cycle} {id}"`:        "{id} has no value, since no earlier op of the stanza captured 'id'",
		`a: {stmt: x, capture: {t: /token}}, b: "{{t + 1}}"`:           "BindError: {t + 1}: type mismatch: cannot convert text to u64",
		`a: {stmt: x, capture: {n: /token}}`:                           "wire 'n': type mismatch: cannot convert text to u64",
	} {
		f, err := runLoad(t, d, "bindings: 'shared n := 0'\nphases: {p: {ops: {"+ops+"}}}", actors.Load{})
		require.ErrorContains(t, err, want, ops)
		assert.NotContains(t, err.Error(), "hunter2", ops)
		assert.NotContains(t, err.Error(), "__", ops)
		assert.EqualValues(t, 1, f.Phases[0].Ops[len(f.Phases[0].Ops)-1].Errors, ops)
	}
}

func TestADriversErrorNeedsNoCause(t *testing.T) {
	d := &echo{answer: func(context.Context, string) (string, error) { return "", &driver.Error{Name: "Refused"} }}
	_, err := runLoad(t, d, "ops: x", actors.Load{})
	assert.ErrorContains(t, err, "Refused: the driver gave no cause")
}

// lingering is a driver whose sessions are slow to close.
type lingering struct{ batches }

func (l *lingering) Open(context.Context, []*workload.Op) (driver.Session, error) { return l, nil }
func (*lingering) Close() error                                                   { time.Sleep(5 * time.Second); return nil }

func TestClosingSessionsIsNoPartOfThePhase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, err := workload.Load("w.yaml", []byte("phases: {p: {rate: 10, duration: 2s, ops: '{cycle}'}}"), workload.Options{})
		require.NoError(t, err)
		r, err := actors.Start(nil)
		require.NoError(t, err)
		defer r.Close()
		figures, err := r.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": &lingering{}}})
		require.NoError(t, err)
		assert.Len(t, figures.Phases[0].Timeline, 2)
	})
}
