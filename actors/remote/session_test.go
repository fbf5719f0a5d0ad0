package remote

import (
	"context"
	"errors"
	"io"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/testkit"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// soundOrders gives those of a short phase, for a driver that sends nothing.
func soundOrders(t *testing.T, drivers map[string]driver.Driver) (orders []*wire.Order) {
	t.Helper()
	w, err := workload.Load("w.yaml", []byte(`
bindings: "extern n: u64 = 1"
phases: {p: {adapter: testkit, rate: 9000, warmup: 1ms, stages: [{duration: 1s, rate: 8000}], ops: {o: "{n}"}}}`),
		workload.Options{Declarations: driver.Declarations(drivers)})
	require.NoError(t, err)
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	errTaken := errors.New("taken")
	take := func(_ context.Context, w *plan.Plan, a delegation.Assignment, _ *load.Job, _ <-chan delegation.Steering) error {
		steering := delegation.Steering{
			Pace: &load.Pace{
				At: 1, Rates: plan.Profile{{Value: 7000}, {At: time.Second, Value: 9000}}, Oldest: 1, Next: 2,
				Backlog: load.Backlog{{From: 2, To: 9, Place: 2}},
			},
			Writes: []scenario.Write{{Wire: "n", Value: a.Layers[0].Values[0]}},
		}
		orders = []*wire.Order{
			{Kind: &wire.Order_Assign{Assign: &wire.Assign{
				Assignment: a.Encode(), Fibers: 1, Setup: delegation.EncodeSetup(w, nil, false), Bundle: &wire.Bundle{},
			}}},
			{Kind: &wire.Order_Begin{Begin: 1}},
			{Kind: &wire.Order_Steering{Steering: steering.Encode()}},
			{Kind: &wire.Order_Grant{Grant: &wire.Grant{Leases: []*wire.Lease{span(1, 4).encode()}}}},
		}
		return errTaken
	}
	_, err = rt.RunWorkload(t.Context(), actors.Load{Workload: w, Drivers: drivers, Workers: actors.Workers(delegation.Coordinator(take))})
	require.ErrorIs(t, err, errTaken)
	return orders
}

// spoilt calls try with each number in a message set to each of a few absurd values.
func spoilt(m proto.Message, try func(what string)) {
	_ = protorange.Range(m.ProtoReflect(), func(p protopath.Values) error {
		last := p.Index(-1)
		if last.Step.Kind() != protopath.FieldAccessStep {
			return nil
		}
		var absurd []any
		switch last.Value.Interface().(type) {
		case uint64:
			absurd = []any{uint64(0), uint64(math.MaxUint64)}
		case int64:
			absurd = []any{int64(math.MinInt64), int64(math.MaxInt64)}
		case uint32:
			absurd = []any{uint32(0), uint32(math.MaxUint32)}
		case float64:
			absurd = []any{-1.0, math.NaN(), math.Inf(1)}
		}
		parent, field := p.Index(-2).Value.Message(), last.Step.FieldDescriptor()
		for _, value := range absurd {
			parent.Set(field, protoreflect.ValueOf(value))
			try(p.String())
			parent.Set(field, last.Value)
		}
		return nil
	})
}

func TestAWorkerOutlivesAbsurdNumbers(t *testing.T) {
	drivers := func(*link.Bundle) map[string]driver.Driver {
		return map[string]driver.Driver{"testkit": struct{ driver.Driver }{testkit.New(io.Discard)}} // It no longer asks to stay local.
	}
	w, err := Listen(WorkerConfig{Version: "new", Drivers: drivers})
	require.NoError(t, err)
	defer w.Close()
	pool, m := hire(t, w.Addr())
	orders, heard, over, phase := soundOrders(t, drivers(nil)), make(chan news), make(chan struct{}), uint64(0)
	defer close(over)
	pid := relay(pool.node.system, heard, over)
	defer pool.node.system.Root.Stop(pid)
	await := func(what string, holds func(*wire.Report) bool) *wire.Report {
		for {
			select {
			case n := <-heard:
				require.NotNil(t, n.report, what)
				if n.report.Phase == phase && (n.report.Done || holds(n.report)) {
					return n.report
				}
			case <-time.After(20 * time.Second):
				require.FailNow(t, "the worker is stuck", what)
			}
		}
	}
	send := func() {
		phase++
		pool.mu.Lock()
		clear(pool.phases)
		pool.phases[phase] = pid
		pool.mu.Unlock()
		for _, order := range orders {
			order = proto.CloneOf(order)
			order.Phase = phase
			m.send(order)
		}
	}
	for _, order := range orders {
		spoilt(order, func(what string) {
			send()
			if !await(what, func(r *wire.Report) bool { return r.Ready }).Done {
				time.Sleep(5 * time.Millisecond) // Its ops are due by then.
				m.send(&wire.Order{Phase: phase, Kind: &wire.Order_Halt{Halt: wire.Halt_CANCEL}})
				await(what, (*wire.Report).GetDone)
			}
		})
	}
	send()
	r := await("sound", func(r *wire.Report) bool { return r.Claimed == 3 && len(r.Open) == 0 })
	require.Empty(t, string(r.Error))
	require.EqualValues(t, 3, r.Claimed)
}
