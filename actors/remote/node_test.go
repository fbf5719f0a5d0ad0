package remote

import (
	"net"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
)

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

// A process can start only one node under the race detector, so the coordinator here is a bare listener.
func TestAWorkerOutlivesStrangers(t *testing.T) {
	w, err := Listen(WorkerConfig{Drivers: func(*kernel.Bundle) map[string]driver.Driver { return nil }})
	require.NoError(t, err)
	defer w.Close()
	conn, err := grpc.NewClient(w.Addr(), grpc.WithTransportCredentials(transport(nil)), grpc.WithNoProxy())
	require.NoError(t, err)
	defer conn.Close()
	client := remote.NewRemotingClient(conn)
	_, err = client.ListProcesses(t.Context(), &remote.ListProcessesRequest{})
	assert.Equal(t, codes.PermissionDenied, status.Code(err))

	send := func(typeName, target string, data []byte) remote.Remoting_ReceiveClient {
		stream, err := client.Receive(t.Context())
		require.NoError(t, err)
		_ = stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: &remote.MessageBatch{
			TypeNames: []string{typeName}, Targets: []*actor.PID{actor.NewPID(w.Addr(), target)},
			Envelopes: []*remote.MessageEnvelope{{MessageData: data}},
		}}})
		return stream
	}
	for _, bad := range [][2]string{{"no.Such", actorName}, {"actor.Stop", actorName}, {"actor.PoisonPill", actorName}, {bytesType, "activator"}} {
		_, err := send(bad[0], bad[1], nil).Recv()
		assert.Equal(t, codes.PermissionDenied, status.Code(err), bad)
	}
	_, err = send(bytesType, actorName, make([]byte, maxMessage+1)).Recv()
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
