package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	// beat is how often a worker reports, and a coordinator deals.
	beat = 100 * time.Millisecond
	// A worker gives up on a silent coordinator before the coordinator gives its leases away.
	workerPatience, poolPatience = 3 * time.Second, 4 * time.Second
	// lastWords is how long a coordinator that is stopping waits for answers.
	lastWords = time.Second
	// maxCatchUp is how long after its end an unpaced phase may start the cycles that it would leave out.
	maxCatchUp = time.Second
	// maxMessage bounds a workload with its files. A fixed window saves the ping that gRPC would send for each message.
	maxMessage, window = 1 << 30, 4 << 20
)

var (
	errStranger   = status.Error(codes.PermissionDenied, "this is pdrun, which takes only its own messages")
	errBadMessage = errors.New("a bad message was sent")
)

// greeting is the header of a stream. Its form must never change, so that any two versions can part politely.
type greeting struct {
	// secret is known to one coordinator and one worker.
	secret, version, replyTo string
}

func (g greeting) encode() metadata.MD {
	return metadata.Pairs("pdrun-secret-bin", g.secret, "pdrun-version-bin", g.version, "pdrun-reply-to-bin", g.replyTo)
}

func greetingOf(ctx context.Context) greeting {
	get := func(key string) string { return strings.Join(metadata.ValueFromIncomingContext(ctx, key), "") }
	return greeting{get("pdrun-secret-bin"), get("pdrun-version-bin"), get("pdrun-reply-to-bin")}
}

// node is the listener of a worker or a pool. It stands before the library's reader, which obeys anyone's Stop, and
// crashes at an unknown type or a ListProcesses.
type node struct {
	remote.UnimplementedRemotingServer
	*endpoints

	// takes is the one type of message that peers may send, and patience how long they may be silent.
	takes    proto.Message
	patience time.Duration
	client   *tls.Config
	// admit gives the channel of a stream, or says why it is refused.
	admit func(greeting) (*channel, error)

	listener net.Listener
	server   *grpc.Server
}

// listen takes an address that has been checked.
func (n *node) listen(address string, secure *tls.Config) (err error) {
	if n.endpoints, err = startEndpoints(); err != nil {
		return err
	}
	if n.listener, err = net.Listen("tcp", address); err != nil {
		return err
	}
	// Each side is a server, which may ping after a second of silence. A client would have to wait ten.
	n.server = grpc.NewServer(grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Second, Timeout: n.patience - time.Second}),
		grpc.Creds(transport(secure)), grpc.ConnectionTimeout(n.patience),
		grpc.MaxRecvMsgSize(maxMessage+window), grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window))
	remote.RegisterRemotingServer(n.server, n)
	go n.server.Serve(n.listener) //nolint:errcheck // To its peers, a node that cannot serve is a silent one.
	return nil
}

// close ends every stream, and returns when the port is free.
func (n *node) close() {
	n.server.Stop()
	_ = n.listener.Close() // Serve may not have taken it yet.
}

// Receive serves a peer's stream for as long as its channel lasts.
func (n *node) Receive(stream remote.Remoting_ReceiveServer) error {
	g := greetingOf(stream.Context())
	if g.secret == "" {
		return errStranger
	}
	c, err := n.admit(g)
	if err != nil {
		return status.Error(codes.Aborted, "refused: "+err.Error())
	}
	go func() {
		defer c.cut(errBroken)
		if _, ended := status.FromError(n.reader.Receive(&incoming{stream, c})); !ended {
			c.cut(errBadMessage)
		}
	}()
	<-c.life.Done()
	why := context.Cause(c.life)
	if !errors.Is(why, errBroken) {
		return status.Errorf(codes.Aborted, "it ended the session with %s: %v", c.address, why)
	}
	return nil
}

// incoming lets through only messages of the node's type, and only to the channel's own actor.
type incoming struct {
	remote.Remoting_ReceiveServer
	channel *channel
}

func (s *incoming) Recv() (*remote.RemoteMessage, error) {
	for {
		m, err := s.Remoting_ReceiveServer.Recv()
		if err != nil || m.GetConnectRequest() != nil {
			return m, err
		}
		switch batch := m.GetMessageBatch(); {
		case slices.Equal(batch.GetTypeNames(), []string{"actor.Watch"}): // The actor stops only with the stream, which tells the watcher.
		case slices.Equal(batch.GetTypeNames(), []string{string(proto.MessageName(s.channel.takes))}) && len(batch.GetEnvelopes()) == 1:
			batch.Targets, batch.Envelopes[0] = []*actor.PID{s.channel.self}, &remote.MessageEnvelope{MessageData: batch.Envelopes[0].MessageData}
			return m, nil
		default:
			return nil, errBadMessage
		}
	}
}

// offer sends on a channel unless that is full.
func offer[T any](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

// relay spawns an actor that hands on its messages of one type, in order, until over is closed. So no sender waits.
func relay[T any](system *actor.ActorSystem, to chan<- T, over <-chan struct{}) *actor.PID {
	return system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		if m, ok := ctx.Message().(T); ok {
			select {
			case to <- m:
			case <-over:
			}
		}
	}))
}
