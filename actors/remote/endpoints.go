package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/grpclog"
	"google.golang.org/grpc/metadata"

	"github.com/pdrun/pdrun/actors/internal/quiet"
)

// grpcLogger is gRPC's global logger, which has no getter.
//
//go:linkname grpcLogger google.golang.org/grpc/grpclog/internal.LoggerV2Impl
var grpcLogger grpclog.LoggerV2

// endpoints is protoactor's remote. A process has one, since each start of one replaces gRPC's global logger, and so races
// with every connection that is open. It has no goroutine and no port of its own: each node serves its reader.
type endpoints struct {
	system *actor.ActorSystem
	reader remote.RemotingServer
	// channels has each open *channel under the address in its peer's PID.
	channels sync.Map
}

var startEndpoints = sync.OnceValues(func() (e *endpoints, err error) {
	defer func() {
		if cause := recover(); cause != nil { // That is how Start fails.
			err = fmt.Errorf("starting protoactor's remote: %v", cause)
		}
	}()
	e = &endpoints{system: quiet.NewSystem()}
	// The library takes no listener, and shows its reader only to an interceptor. So its own server lives for one call.
	readers := make(chan remote.RemotingServer, 1)
	r := remote.NewRemote(e.system, remote.Configure(loopback, 0,
		remote.WithEndpointWriterBatchSize(1), remote.WithEndpointWriterQueueSize(16), // The queue grows as it must.
		remote.WithDialOptions(grpc.WithTransportCredentials(transport(nil)), grpc.WithContextDialer(e.dial), grpc.WithStreamInterceptor(e.open)),
		remote.WithServerOptions(
			grpc.UnaryInterceptor(func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
				return nil, errStranger
			}),
			grpc.StreamInterceptor(func(reader any, _ grpc.ServerStream, _ *grpc.StreamServerInfo, _ grpc.StreamHandler) error {
				offer(readers, reader.(remote.RemotingServer))
				return errStranger
			}))))
	hosts := grpcLogger
	r.Start()
	defer r.Shutdown(false)
	if hosts != nil {
		restoreLogger(hosts, e.system.Address())
	}
	if err := knock(e.system.Address()); len(readers) == 0 {
		return nil, fmt.Errorf("starting protoactor's remote: %w", err)
	}
	e.reader = <-readers
	return e, nil
})

// restoreLogger sets gRPC's logger while the library's server, which reads it, is waiting for a client's first byte.
func restoreLogger(hosts grpclog.LoggerV2, address string) {
	if conn, err := net.Dial("tcp", address); err == nil { // The knock that follows reports a server that has failed.
		defer conn.Close()
		_, _ = conn.Read([]byte{0})
		defer conn.Write([]byte{0}) //nolint:errcheck // As above.
	}
	grpclog.SetLoggerV2(hosts)
}

// knock opens a stream to the library's own server, and gives the error with which it ends.
func knock(address string) error {
	conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(transport(nil)), grpc.WithNoProxy())
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := remote.NewRemotingClient(conn).Receive(context.Background())
	if err == nil {
		_, err = stream.Recv()
	}
	return err
}

// find waits until a channel's actor watches its peer, since the library forgets a loss that comes before the Watch.
func (e *endpoints) find(route string) (*channel, bool) {
	found, ok := e.channels.Load(route)
	if !ok {
		return nil, false
	}
	<-found.(*channel).watching
	return found.(*channel), true
}

func (e *endpoints) dial(ctx context.Context, route string) (net.Conn, error) {
	c, ok := e.find(route)
	if !ok {
		return nil, net.ErrClosed
	}
	return c.dial(ctx)
}

// open starts an endpoint's stream, which lasts as long as its channel.
func (e *endpoints) open(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, streamer grpc.Streamer,
	opts ...grpc.CallOption,
) (grpc.ClientStream, error) {
	c, ok := e.find(conn.Target())
	if !ok {
		e.abandon(conn.Target())
	}
	stream, err := streamer(metadata.NewOutgoingContext(c.life, c.greeting.encode()), desc, conn, method, opts...)
	if err != nil {
		c.cut(c.explain(err, false))
		e.abandon(conn.Target())
	}
	return &outgoing{ClientStream: stream, channel: c}, nil
}

// terminate stops an endpoint, which tells those that watch an actor there.
func (e *endpoints) terminate(route string) {
	e.system.EventStream.Publish(&remote.EndpointTerminatedEvent{Address: route})
}

// abandon ends an endpoint's writer that cannot connect. After an error it would sleep and try again, but after a panic
// its supervisor stops it.
func (e *endpoints) abandon(route string) {
	e.terminate(route)
	panic(net.ErrClosed)
}

// outgoing is an endpoint's stream. It gives its channel the error that the library would drop.
type outgoing struct {
	grpc.ClientStream
	channel  *channel
	accepted bool
}

// SendMsg leaves a failure to RecvMsg, which learns the reason.
func (s *outgoing) SendMsg(m any) error {
	_ = s.ClientStream.SendMsg(m)
	return nil
}

func (s *outgoing) RecvMsg(m any) error {
	err := s.ClientStream.RecvMsg(m)
	if err == nil && !s.accepted && m.(*remote.RemoteMessage).GetConnectResponse() == nil {
		err = errors.New("its answer is not protoactor's")
	}
	if err != nil {
		if s.channel.cut(s.channel.explain(err, s.accepted)); !s.accepted {
			s.channel.abandon(s.channel.peer.Address)
		}
	}
	s.accepted = true
	return err
}
