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
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestAReplyThatLaterOpsWouldNotSeeIsRefused(t *testing.T) {
	const ops = `ops: {a: {stmt: x, result: "id := 3"}, b: "{id}"}`
	for source, want := range map[string]string{
		"params: {id: 7}\n" + ops:                                                                               "'id' from its reply, since that is a param",
		"bindings: id := cycle\n" + ops:                                                                         "bound outside the op",
		"phases: {p: {bindings: id := 7, " + ops + "}}":                                                         "bound outside the op",
		"scenarios: {default: [{set: {id: 7}, phases: [p]}]}\nphases: {p: {" + ops + "}}":                       "bound outside the op",
		"phases: {p: {for_each: 'id in 1, 2', " + ops + "}}":                                                    "the variable of a sweep",
		"phases: {p: {for_each: 'id in 1, 2', ops: {a: {stmt: x, capture: {id: $}}, b: '{id}'}}}":               "the variable of a sweep",
		"params: {id: 7}\nops: {a: {stmt: '{id}', capture: {id: $}}, b: '{id}'}":                                "a param",
		"params: {id: 7}\nops: {a: {stmt: x, result: {id: count}}, b: '{id}'}":                                  "a param",
		"params: {id: 7}\nops: {a: {stmt: '{id}', result: id := 3, ratio: 2}}":                                  "a param",
		"params: {id: 7}\nphases: {p: {bindings: u := id + 1, ops: {a: {stmt: x, result: id := 3}, b: '{u}'}}}": "a param",
		"ops: {a: {stmt: x, result: cycle := 3}, b: '{cycle}'}":                                                 "'cycle' from its reply",
	} {
		err := runBeneath(t.Context(), hostScope(t, ""), "w", loadFor(t, source, ""), &echo{})
		assert.ErrorContains(t, err, want, source)
	}
}

func TestAReplysNameLeavesOtherWiresTheirValues(t *testing.T) {
	const capture = "p: {ops: {a: {stmt: '3', capture: {id: $}}, b: '{id}'}}"
	const around = "ops: {z: '{id}', a: {stmt: '3', capture: {id: $}}, b: '{id}'}"
	for _, c := range []struct{ host, source, want string }{
		{"", "phases: {" + capture + ", q: {for_each: 'id in 1, 2', ops: {z: {stmt: 'q{id}', if: id > 0}}}}", "3,3,q1,q2"},
		{"", "scenarios: {default: [p, {do_while: id < 2, counter: id, phases: [q]}]}\nphases: {" + capture + ", q: {ops: 'q{id}'}}", "3,3,q0,q1"},
		{"", "params: {id: 7}\nbindings: 'extern id: u64 = 1'\n" + around, "7,3,3"},
		{"", "params: {id: '7'}\nbindings: 'extern id: u64'\n" + around, "7,3,3"},
		{"const id := 7", "bindings: 'extern id: u64 = 1'\n" + around, "7,3,3"},
		{"", "params: {id: 7}\nops: {a: {stmt: '{id}', result: id := 3, verify: id == 3}, b: {stmt: y, result: id := 4, verify: id == 4}}", "7,y"},
		{"shared id := 7", "params: {id: 1}\nops: {a: {stmt: '{id}', result: id := 3}, b: '{id}'}", "7,3"},
		{"", "bindings: shared id := 7\nphases: {p: {bindings: id := id + 1, ops: {a: {stmt: x, result: id := 3}, b: '{id}'}}}", "x,3"},
	} {
		d := &echo{}
		l := loadOf(t, d, c.source)
		if assert.NoError(t, runBeneath(t.Context(), hostScope(t, c.host), "w", l.Workload, d), c) {
			assert.Equal(t, c.want, strings.Join(d.sent, ","), c)
		}
	}
}

// fixedReply gives every op one reply, and keeps the timeout of the op that it opens.
type fixedReply struct {
	reply   driver.Reply
	timeout time.Duration
}

func (*fixedReply) Declare() workload.Declaration {
	return workload.Declaration{Settings: []string{"timeout"}}
}

func (d *fixedReply) Open(_ context.Context, ops []*workload.Op) (_ driver.Session, err error) {
	d.timeout, err = driver.Timeout(ops[0])
	return d, err
}

func (d *fixedReply) Do(context.Context, int, []kernel.Value) (driver.Reply, error) {
	return d.reply, nil
}
func (*fixedReply) Close() error { return nil }

func TestRowsThatLackAValueAreAnError(t *testing.T) {
	d := &fixedReply{reply: driver.Reply{Rows: &driver.Rows{Columns: []string{"a", "b"}, Values: make([]kernel.Value, 3)}}}
	_, err := start(t, nil).RunWorkload(t.Context(), loadOf(t, d, "ops: {a: {stmt: x, result: n := count}}"))
	assert.ErrorContains(t, err, "3 values, which do not fill rows of 2 columns")
}

func TestADurationParameterKeepsItsUnit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rt := start(t, map[string]any{"timeout": 2 * time.Second, "limit": 1500 * time.Millisecond, "d": time.Second})
		reads, err := rt.Root().Child("reads", "twice := timeout * 2")
		require.NoError(t, err)
		hides, err := rt.Root().Child("hides", "const timeout := 5")
		require.NoError(t, err)
		for _, c := range []struct {
			host    *actors.Scope
			source  string
			timeout time.Duration
			ops     uint64
		}{
			{reads, "ops: x", 2 * time.Second, 1},
			{hides, "ops: x", 5 * time.Millisecond, 1},
			{reads, "params: {timeout: 9s}\nops: x", 2 * time.Second, 1},
			{reads, "phases: {p: {timeout: '{limit}', duration: '{d}', rate: 10, ops: x}}", 1500 * time.Millisecond, 10},
		} {
			d := &fixedReply{}
			report, err := startLoad(t, c.host, "w", loadOf(t, d, c.source)).Wait()
			require.NoError(t, err, c.source)
			assert.Equal(t, c.timeout, d.timeout, c.source)
			assert.Equal(t, c.ops, report.Phases[0].Count, c.source)
		}
	})
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("no paper") }

func TestAPanicInTheWriterOfStdoutEndsOnlyTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := loadOf(t, stdout.New(panickingWriter{}), "phases: {p: {duration: 1h, rate: 1, ops: x}}")
		_, err := start(t, nil).RunWorkload(t.Context(), l)
		assert.ErrorContains(t, err, "no paper")
	})
}
