package remote

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/grpclog"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel/link"
)

// hostLog counts the errors that reach a host's own gRPC logger, which must be set before gRPC is used.
var hostLog lineCounter

type lineCounter struct{ atomic.Int64 }

func (c *lineCounter) Write(line []byte) (int, error) {
	c.Add(1)
	return len(line), nil
}

func TestMain(m *testing.M) {
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, &hostLog))
	goleak.VerifyTestMain(m)
}

func newWorker(t *testing.T) *Worker {
	t.Helper()
	w, err := Listen(WorkerConfig{Version: "new", Drivers: func(*link.Bundle) map[string]driver.Driver { return nil }})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

func dial(t *testing.T, address string) (*Pool, error) {
	t.Helper()
	pool, err := Dial(t.Context(), Config{Version: "new", Workers: []string{address}})
	if err == nil {
		t.Cleanup(func() { assert.NoError(t, pool.Close()) })
	}
	return pool, err
}

// hire gives a pool of one worker, and that member.
func hire(t *testing.T, address string) (*Pool, *member) {
	t.Helper()
	pool, err := dial(t, address)
	require.NoError(t, err)
	pool.mu.Lock()
	defer pool.mu.Unlock()
	return pool, pool.members[0]
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func envelope(typeName, target string, data []byte) *remote.RemoteMessage {
	return &remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: &remote.MessageBatch{
		TypeNames: []string{typeName}, Targets: []*actor.PID{{Id: target}}, Envelopes: []*remote.MessageEnvelope{{MessageData: data}},
	}}}
}

func TestAHostKeepsItsGRPCLogger(t *testing.T) {
	hire(t, newWorker(t).Addr())
	before := hostLog.Load()
	grpclog.Error("the host's own")
	assert.Equal(t, before+1, hostLog.Load())
}

func TestPoolsAndWorkersShareAProcessAndLeaveNoActor(t *testing.T) {
	e, err := startEndpoints()
	require.NoError(t, err)
	for range 3 {
		w := newWorker(t)
		for range 10 {
			pool, _ := hire(t, w.Addr())
			_, err = dial(t, w.Addr())
			require.ErrorContains(t, err, "the worker is busy")
			require.NoError(t, pool.Close())
		}
	}
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		for _, actors := range e.system.ProcessRegistry.LocalPIDs.LocalPIDs {
			for _, name := range actors.Keys() {
				assert.Regexp(t, `^(deadletter|eventstream|activator|EndpointSupervisor|guardian.*)$`, name)
			}
		}
	}, 10*time.Second, 10*time.Millisecond)
}

func TestAPortInUseIsAnError(t *testing.T) {
	w := newWorker(t)
	_, err := Listen(WorkerConfig{Listen: w.Addr(), Drivers: w.config.Drivers})
	assert.ErrorContains(t, err, w.Addr())
}

func TestLargeMessagesArriveInOrderAndALossIsTold(t *testing.T) {
	w, heard, over := newWorker(t), make(chan news), make(chan struct{})
	defer close(over)
	pool, _ := hire(t, w.Addr())
	pool.mu.Lock()
	pool.phases[1] = relay(pool.node.system, heard, over)
	defer pool.node.system.Root.Stop(pool.phases[1])
	pool.mu.Unlock()
	w.mu.Lock()
	s := w.latest
	w.mu.Unlock()
	text := func(i uint64) string { return strings.Repeat("\xff", 1+int(i%100/99)*(5<<20)) }
	for i := range uint64(300) {
		s.send(&wire.Report{Phase: 1, Claimed: i, Error: []byte(text(i))})
	}
	for i := range uint64(300) {
		r := (<-heard).report
		require.Equal(t, i, r.GetClaimed())
		require.Equal(t, text(i), string(r.GetError()))
	}
	require.NoError(t, w.Close())
	assert.Nil(t, (<-heard).report)
}

// freezable carries one connection to an address, and once frozen drops what comes either way.
func freezable(t *testing.T, l net.Listener, to string, frozen *atomic.Bool) {
	t.Helper()
	carry := func(from, to net.Conn) {
		for buffer := make([]byte, 4096); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			if !frozen.Load() {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	go func() {
		for in, err := l.Accept(); err == nil; in, err = l.Accept() {
			defer in.Close()
			if out, err := net.Dial("tcp", to); err == nil {
				defer out.Close()
				go carry(in, out)
				go carry(out, in)
			}
		}
	}()
}

func TestASilentCoordinatorIsLost(t *testing.T) {
	t.Parallel()
	var frozen atomic.Bool
	w, between := newWorker(t), listen(t)
	freezable(t, between, w.Addr(), &frozen)
	pool, m := hire(t, between.Addr().String())
	frozen.Store(true)
	<-m.gone
	assert.ErrorContains(t, pool.lost[0], "fell silent")
	hire(t, w.Addr())
}

func TestAnIdleSessionOutlastsTheWaitForAFrozenWorker(t *testing.T) {
	t.Parallel()
	_, idle := hire(t, newWorker(t).Addr())
	frozen := listen(t).Addr().String()
	_, err := dial(t, frozen)
	assert.ErrorContains(t, err, "worker "+frozen+": it did not answer")
	assert.Never(t, func() bool { return idle.life.Err() != nil }, 2*beat, beat)
}

func TestAddresses(t *testing.T) {
	for given, want := range map[string]string{"7": "127.0.0.1:7", ":7": "127.0.0.1:7", "[::1]:7": "[::1]:7", "localhost:7": "localhost:7"} {
		got, err := checkAddress(given, false)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for given, want := range map[string]string{"0.0.0.0:7": "mutual TLS", "a.example:7": "mutual TLS", "a": "HOST:PORT", ":70000": "HOST:PORT"} {
		_, err := checkAddress(given, false)
		assert.ErrorContains(t, err, want)
	}
}

func TestAWorkerOutlivesStrangers(t *testing.T) {
	w := newWorker(t)
	conn, err := grpc.NewClient(w.Addr(), grpc.WithTransportCredentials(transport(nil)), grpc.WithNoProxy())
	require.NoError(t, err)
	defer conn.Close()
	_, err = remote.NewRemotingClient(conn).ListProcesses(t.Context(), &remote.ListProcessesRequest{})
	assert.Equal(t, codes.Unimplemented, status.Code(err))

	greeted := metadata.NewOutgoingContext(t.Context(), greeting{"secret", "new", listen(t).Addr().String()}.encode())
	for _, bad := range []*remote.RemoteMessage{
		{}, envelope("no.Such", "activator", nil), envelope("actor.Stop", "EndpointSupervisor", nil), envelope("actor.PoisonPill", "activator", nil),
		envelope("remote.ActorPidRequest", "activator", nil), envelope("pdrun.Report", "", nil), envelope("pdrun.Order", "", []byte("\xff junk")),
	} {
		assert.Equal(t, codes.PermissionDenied, status.Code(call(t.Context(), w.Addr(), nil, bad)), bad)
		assert.ErrorContains(t, call(greeted, w.Addr(), nil, bad), errBadMessage.Error(), bad)
	}
	_, m := hire(t, w.Addr())
	assert.ErrorContains(t, call(greeted, w.Addr(), nil), "busy")
	assert.ErrorContains(t, call(greeted, m.greeting.replyTo, nil), "this is a coordinator")
	assert.NoError(t, m.life.Err())
}

func TestAWorkerOutlivesOrdersThatMakeNoSense(t *testing.T) {
	w, heard, over := newWorker(t), make(chan news), make(chan struct{})
	defer close(over)
	pool, m := hire(t, w.Addr())
	for i, assign := range []*wire.Assign{
		{}, {Bundle: &wire.Bundle{Reads: []*wire.Read{{Kind: 999}}}}, {Bundle: &wire.Bundle{}, Setup: &wire.Setup{Source: []byte("\xff")}},
		{Setup: &wire.Setup{Source: []byte("ops: {a: b}"), Declarations: []*wire.Declaration{{Adapter: []byte("stdout")}}}},
		{Fibers: 1 << 31},
	} {
		phase := uint64(i)
		pool.mu.Lock()
		pool.phases[phase] = relay(pool.node.system, heard, over)
		defer pool.node.system.Root.Stop(pool.phases[phase])
		pool.mu.Unlock()
		for _, order := range []*wire.Order{
			{}, {Kind: &wire.Order_Assign{Assign: assign}}, {}, {Kind: &wire.Order_Grant{Grant: &wire.Grant{Leases: []*wire.Lease{{Hi: 1}}}}},
			{Kind: &wire.Order_Steering{Steering: &wire.Steering{Writes: []*wire.Write{{Layer: 9}}}}}, {Kind: &wire.Order_Halt{Halt: 9}},
		} {
			order.Phase = phase
			m.send(order)
		}
		var r *wire.Report
		for !r.GetDone() {
			r = (<-heard).report
			require.NotNil(t, r)
		}
		assert.NotEmpty(t, r.Error, i)
	}
}

// call opens a stream outside any channel, sends the messages, and gives the error with which it ends.
func call(ctx context.Context, address string, secure *tls.Config, messages ...*remote.RemoteMessage) error {
	// Without a scheme, gRPC would take a host such as "unix" for one.
	conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(transport(secure)), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := remote.NewRemotingClient(conn).Receive(ctx)
	if err != nil {
		return err
	}
	for _, m := range messages {
		_ = stream.Send(m) // Recv gives the reason.
	}
	_, err = stream.Recv()
	return err
}
