package remote

import (
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/grpclog"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/pdrun/pdrun/actors/internal/load"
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

// inbox is a side that passes on what it hears, and panics at a cancel.
type inbox struct {
	node
	messages chan message
	breaks   chan string
}

func (b *inbox) receive(m message) {
	if m.Kind == kindCancel {
		panic(m.Kind)
	}
	b.messages <- m
}

func (b *inbox) broken(address string) { b.breaks <- address }

func newInbox(t *testing.T, address string) *inbox {
	t.Helper()
	b := &inbox{messages: make(chan message, 1000), breaks: make(chan string, 1000)}
	require.NoError(t, b.start(address, nil, nil, b))
	t.Cleanup(b.close)
	return b
}

func newPair(t *testing.T) (a, b *inbox) {
	t.Helper()
	return newInbox(t, loopback+":0"), newInbox(t, loopback+":0")
}

func TestAHostKeepsItsGRPCLogger(t *testing.T) {
	a, b := newPair(t)
	a.send(b.address(), message{})
	<-b.messages
	before := hostLog.Load()
	grpclog.Error("the host's own")
	assert.Equal(t, before+1, hostLog.Load())
}

func TestPoolsAndWorkersShareAProcess(t *testing.T) {
	for range 3 {
		w, err := Listen(WorkerConfig{Drivers: func(*link.Bundle) map[string]driver.Driver { return nil }})
		require.NoError(t, err)
		defer w.Close()
		for range 3 {
			pool, err := Dial(t.Context(), Config{Workers: []string{w.Addr()}})
			require.NoError(t, err)
			_, err = Dial(t.Context(), Config{Workers: []string{w.Addr()}})
			require.ErrorContains(t, err, "the worker is busy")
			require.NoError(t, pool.Close())
		}
	}
}

func TestMessagesArriveInOrderAndABreakIsToldAndMended(t *testing.T) {
	a, b := newPair(t)
	for seq := range uint64(500) {
		a.send(b.address(), message{Seq: seq})
	}
	for seq := range uint64(500) {
		require.Equal(t, seq, (<-b.messages).Seq)
	}
	require.ErrorContains(t, new(node).start(b.address(), nil, nil, b), b.address(), "the port is in use")
	b.close()
	assert.Equal(t, b.address(), <-a.breaks)
	a.send(b.address(), message{Seq: 1})
	assert.Equal(t, b.address(), <-a.breaks, "nothing listens")

	b = newInbox(t, b.address())
	a.send(b.address(), message{Seq: 2})
	assert.Equal(t, uint64(2), (<-b.messages).Seq)
}

func TestTheWordiestReportArrives(t *testing.T) {
	a, b := newPair(t)
	warnings := slices.Repeat([]load.Failure{{Message: clip(strings.Repeat("<", maxMessage))}}, maxWarnings)
	a.send(b.address(), message{Progress: progress{Warnings: warnings}})
	select {
	case got := <-b.messages:
		assert.True(t, slices.Equal(warnings, got.Progress.Warnings))
	case <-a.breaks:
		assert.Fail(t, "the report broke the connection")
	}
}

func TestPanicsDoNotDeafenANode(t *testing.T) {
	a, b := newPair(t)
	for range 20 {
		a.send(b.address(), message{Kind: kindCancel})
	}
	a.send(b.address(), message{Kind: kindBeat})
	assert.Equal(t, kindBeat, (<-b.messages).Kind)
}

func TestCloseLetsGoOfAFrozenPeer(t *testing.T) {
	frozen, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	defer frozen.Close()
	before := goleak.IgnoreCurrent()
	a := newInbox(t, loopback+":0")
	a.send(frozen.Addr().String(), message{})
	conn, err := frozen.Accept()
	require.NoError(t, err)
	defer conn.Close()
	a.close()
	a.send(frozen.Addr().String(), message{})
	goleak.VerifyNone(t, before)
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
	w, err := Listen(WorkerConfig{Drivers: func(*link.Bundle) map[string]driver.Driver { return nil }})
	require.NoError(t, err)
	defer w.Close()
	conn, err := grpc.NewClient(w.Addr(), grpc.WithTransportCredentials(transport(nil)), grpc.WithNoProxy())
	require.NoError(t, err)
	defer conn.Close()
	client := remote.NewRemotingClient(conn)
	_, err = client.ListProcesses(t.Context(), &remote.ListProcessesRequest{})
	assert.Equal(t, codes.Unimplemented, status.Code(err))

	send := func(typeName, target string, data []byte) remote.Remoting_ReceiveClient {
		stream, err := client.Receive(t.Context())
		require.NoError(t, err)
		_ = stream.Send(envelope(typeName, actor.NewPID(w.Addr(), target), data))
		return stream
	}
	for _, bad := range [][2]string{{"no.Such", actorName}, {"actor.Stop", actorName}, {"actor.PoisonPill", actorName}, {bytesType, "activator"}} {
		_, err := send(bad[0], bad[1], nil).Recv()
		assert.Equal(t, codes.PermissionDenied, status.Code(err), bad)
	}
	_, err = send(bytesType, actorName, make([]byte, maxEncoded+1)).Recv()
	assert.Equal(t, codes.ResourceExhausted, status.Code(err))
	_, err = send(bytesType, actorName, []byte("\xff junk")).Recv()
	require.Error(t, err)

	back, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	defer back.Close()
	hello := `{"Kind":"hello","Seq":1,"ReplyTo":"` + back.Addr().String() + `"}`
	data, err := proto.Marshal(wrapperspb.Bytes([]byte(hello)))
	require.NoError(t, err)
	send(bytesType, actorName, data)
	answer, err := back.Accept()
	require.NoError(t, err)
	assert.NoError(t, answer.Close())
}
