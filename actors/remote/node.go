package remote

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	actorName = "pdrun"
	bytesType = "google.protobuf.BytesValue"
)

// side is a worker or a crew. Its node calls one method at a time.
type side interface {
	receive(m message)
	// broken says that the connection to an address has ended.
	broken(address string)
}

// node is a process's one named actor, and the server in front of it.
type node struct {
	system *actor.ActorSystem
	remote *remote.Remote
	self   *actor.PID
	// dialled has the addresses to which the library may hold a connection.
	dialled sync.Map
}

func transport(c *tls.Config) credentials.TransportCredentials {
	if c == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(c)
}

// start listens on an address that has been checked.
func (n *node) start(address string, server, client *tls.Config, s side) (err error) {
	n.system = actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }),
		actor.WithDeadLetterThrottleInterval(time.Microsecond),
	)
	n.self, err = n.system.Root.SpawnNamed(actor.PropsFromFunc(func(c actor.Context) {
		switch got := c.Message().(type) {
		case *wrapperspb.BytesValue:
			if m := (message{}); json.Unmarshal(got.GetValue(), &m) == nil {
				s.receive(m)
			}
		case *remote.EndpointTerminatedEvent:
			s.broken(got.Address)
		}
	}), actorName)
	if err != nil {
		return err
	}
	n.system.EventStream.Subscribe(func(event any) {
		if ended, ok := event.(*remote.EndpointTerminatedEvent); ok {
			n.dialled.Delete(ended.Address)
			n.system.Root.Send(n.self, ended)
		}
	})
	colon := strings.LastIndex(address, ":") // The library wants an IPv6 host in its brackets.
	port, _ := strconv.Atoi(address[colon+1:])
	config := remote.Configure(address[:colon], port,
		remote.WithEndpointWriterBatchSize(1), remote.WithEndpointWriterQueueSize(64),
		remote.WithDialOptions(grpc.WithTransportCredentials(transport(client)), grpc.WithNoProxy()),
		remote.WithServerOptions(grpc.Creds(transport(server)), grpc.MaxRecvMsgSize(maxMessage), grpc.ConnectionTimeout(crewPatience),
			grpc.UnaryInterceptor(refuseCall), grpc.StreamInterceptor(n.guardStream)))
	config.MaxRetryCount = 1
	n.remote = remote.NewRemote(n.system, config)
	defer func() {
		if cause := recover(); cause != nil { // That is how the library reports a port in use.
			err = fmt.Errorf("%v", cause)
		}
	}()
	n.remote.Start()
	return nil
}

func (n *node) address() string { return n.system.Address() }

// send queues a message, and never waits for the peer.
func (n *node) send(address string, m message) {
	data, _ := json.Marshal(m) // A message has nothing that JSON cannot hold.
	n.dialled.Store(address, nil)
	n.system.Root.Send(actor.NewPID(address, actorName), wrapperspb.Bytes(data))
}

func (n *node) close() {
	n.remote.Shutdown(false) // The graceful kind flushes nothing, and can panic.
	for address := range n.dialled.Range {
		n.system.EventStream.Publish(&remote.EndpointTerminatedEvent{Address: fmt.Sprint(address)})
	}
	n.system.Root.Stop(n.self)
}

func refusal() error {
	return status.Error(codes.PermissionDenied, "this is pdrun, which takes only its own messages")
}

// refuseCall keeps callers from the library's unary methods, which panic.
func refuseCall(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
	return nil, refusal()
}

func (n *node) guardStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	defer func() {
		if recover() != nil {
			err = refusal()
		}
	}()
	return handle(server, guardedStream{stream, n})
}

// guardedStream lets through only bytes for the node's own actor: the library would obey a Stop, or relay to any address.
type guardedStream struct {
	grpc.ServerStream
	node *node
}

func (g guardedStream) RecvMsg(into any) error {
	if err := g.ServerStream.RecvMsg(into); err != nil {
		return err
	}
	m, _ := into.(*remote.RemoteMessage)
	if m.GetConnectRequest().GetServerConnection() != nil {
		return nil
	}
	batch := m.GetMessageBatch()
	if !slices.Equal(batch.GetTypeNames(), []string{bytesType}) || len(batch.GetEnvelopes()) != 1 ||
		len(batch.GetTargets()) != 1 || batch.GetTargets()[0].GetId() != actorName {
		return refusal()
	}
	// The peer may know this node by another name than the one it listens on.
	batch.Targets[0] = g.node.system.NewLocalPID(actorName)
	batch.Envelopes[0] = &remote.MessageEnvelope{MessageData: batch.GetEnvelopes()[0].GetMessageData()}
	return nil
}
