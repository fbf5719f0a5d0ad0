package remote

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/pdrun/pdrun/actors/internal/quiet"
)

const (
	actorName = "pdrun"
	bytesType = "google.protobuf.BytesValue"
	// maxEncoded allows for JSON, which spells some bytes in six.
	maxEncoded = 6 * maxMessage
	// ping is how soon a quiet connection is tested, so that a peer that vanished is let go. gRPC allows no less.
	ping = 10 * time.Second
)

// side is a worker or a pool. Its node calls one method at a time.
type side interface {
	receive(m message)
	// broken says that the connection to an address has ended.
	broken(address string)
}

// node is a side's one actor, and the server in front of it.
//
// It uses protoactor's Remoting service, but not the library's own server and endpoints. Their Start replaces gRPC's
// global logger, which silences the host's and races with all gRPC in the process. They also obey a stranger's Stop,
// and cannot be closed while a peer is frozen.
type node struct {
	remote.UnimplementedRemotingServer

	system   *actor.ActorSystem
	self     *actor.PID
	listener net.Listener
	server   *grpc.Server
	client   credentials.TransportCredentials
	life     context.Context //nolint:containedctx // It is the node's life.
	cancel   context.CancelFunc
	running  sync.WaitGroup

	mu    sync.Mutex
	links map[string]*outbox
}

// outbox is what waits to be sent to one address. The node's lock guards the queue.
type outbox struct {
	queue  [][]byte
	queued chan struct{}
}

// severed tells the actor that the link to an address has ended.
type severed string

func transport(c *tls.Config) credentials.TransportCredentials {
	if c == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(c)
}

// start listens on an address that has been checked.
func (n *node) start(address string, server, client *tls.Config, s side) (err error) {
	if n.listener, err = net.Listen("tcp", address); err != nil {
		return err
	}
	n.client, n.links = transport(client), map[string]*outbox{}
	n.life, n.cancel = context.WithCancel(context.Background())
	n.system = quiet.NewSystem()
	n.self = n.system.Root.Spawn(actor.PropsFromFunc(func(c actor.Context) {
		switch got := c.Message().(type) {
		case message:
			s.receive(got)
		case severed:
			s.broken(string(got))
		}
	}, actor.WithGuardian(actor.RestartingSupervisorStrategy()))) // The default would stop it, unseen, after ten panics.
	n.server = grpc.NewServer(grpc.Creds(transport(server)), grpc.MaxRecvMsgSize(maxEncoded), grpc.ConnectionTimeout(poolPatience),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: ping / 2}))
	remote.RegisterRemotingServer(n.server, n)
	n.running.Go(func() { _ = n.server.Serve(n.listener) }) // To its peers, a node that cannot serve is a silent one.
	return nil
}

func (n *node) address() string { return n.listener.Addr().String() }

// close drops what is still queued, and returns when the port is free.
func (n *node) close() {
	n.mu.Lock()
	n.cancel()
	n.mu.Unlock()
	n.server.Stop()
	n.running.Wait()
	n.system.Root.Stop(n.self)
}

// Receive serves one peer's stream. It takes only bytes for the node's own actor.
func (n *node) Receive(stream remote.Remoting_ReceiveServer) error {
	for {
		got, err := stream.Recv()
		if err != nil {
			return err
		}
		batch := got.GetMessageBatch()
		var data wrapperspb.BytesValue
		if !slices.Equal(batch.GetTypeNames(), []string{bytesType}) || len(batch.GetTargets()) != 1 || len(batch.GetEnvelopes()) != 1 ||
			batch.GetTargets()[0].GetId() != actorName || proto.Unmarshal(batch.GetEnvelopes()[0].GetMessageData(), &data) != nil {
			return status.Error(codes.PermissionDenied, "this is pdrun, which takes only its own messages")
		}
		if m := (message{}); json.Unmarshal(data.GetValue(), &m) == nil {
			n.system.Root.Send(n.self, m)
		}
	}
}

// send queues a message, and never waits for the peer. If the link breaks, its queue is lost, and the next send dials again.
func (n *node) send(address string, m message) {
	text, _ := json.Marshal(m) // A message has nothing that JSON cannot hold.
	data, _ := proto.Marshal(wrapperspb.Bytes(text))
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life.Err() != nil {
		return
	}
	l := n.links[address]
	if l == nil {
		l = &outbox{queued: make(chan struct{}, 1)}
		n.links[address] = l
		n.running.Go(func() {
			n.carry(address, l)
			n.mu.Lock()
			defer n.mu.Unlock()
			delete(n.links, address)
			if n.life.Err() == nil {
				n.system.Root.Send(n.self, severed(address))
			}
		})
	}
	l.queue = append(l.queue, data)
	nudge(l.queued)
}

// carry dials once, and sends an outbox's messages until the connection or the node ends.
func (n *node) carry(address string, l *outbox) {
	// Without a scheme, gRPC would take a host such as "unix" for one.
	target := url.URL{Scheme: "passthrough", Path: "/" + address}
	conn, err := grpc.NewClient(target.String(), grpc.WithTransportCredentials(n.client), grpc.WithNoProxy(),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: ping}))
	if err != nil {
		return
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(n.life)
	defer cancel()
	stream, err := remote.NewRemotingClient(conn).Receive(ctx)
	if err != nil {
		return
	}
	n.running.Go(func() {
		defer cancel()
		_, _ = stream.Recv() // A peer answers only by ending the stream.
	})
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.queued:
		}
		n.mu.Lock()
		queue := l.queue
		l.queue = nil
		n.mu.Unlock()
		for _, data := range queue {
			if stream.Send(envelope(bytesType, actor.NewPID(address, actorName), data)) != nil {
				return
			}
		}
	}
}

func envelope(typeName string, to *actor.PID, data []byte) *remote.RemoteMessage {
	return &remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: &remote.MessageBatch{
		TypeNames: []string{typeName}, Targets: []*actor.PID{to}, Envelopes: []*remote.MessageEnvelope{{MessageData: data}},
	}}}
}
