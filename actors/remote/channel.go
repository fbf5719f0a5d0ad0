package remote

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// errBroken is the cause of a loss that nobody announced.
var errBroken = errors.New("its connection closed or fell silent")

// channel joins an actor here to the actor of the same session in another process, with a connection each way. If either
// ends, so does the channel, and nothing dials again. So a message arrives after all those before it, or never.
type channel struct {
	*node
	address  string
	greeting greeting
	// Only a channel's connection leads to its peer's actor, so that PID's address is a name for the channel.
	self, peer *actor.PID
	watching   chan struct{}
	life       context.Context //nolint:containedctx // It is the channel's life.
	cut        context.CancelCauseFunc
}

func (n *node) newChannel(address string, g greeting) *channel {
	c := &channel{node: n, address: address, greeting: g, peer: actor.NewPID(rand.Text(), "session"), watching: make(chan struct{})}
	c.life, c.cut = context.WithCancelCause(context.Background())
	return c
}

// start dials, and spawns the actor. That passes on each message, and at last why the peer was lost.
func (c *channel) start(receive func(message any), lose func(why error)) {
	c.channels.Store(c.peer.Address, c)
	c.self = c.system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		defer func() {
			if cause := recover(); cause != nil { // Whatever is sent, the process outlives it.
				c.cut(fmt.Errorf("internal error: %v", cause))
			}
		}()
		switch m := ctx.Message().(type) {
		case *actor.Started:
			ctx.Watch(c.peer)
			close(c.watching)
			context.AfterFunc(c.life, func() { c.terminate(c.peer.Address) })
		case *actor.Terminated:
			c.cut(errBroken)
			c.channels.Delete(c.peer.Address)
			ctx.Stop(ctx.Self())
			lose(context.Cause(c.life))
		default:
			if c.life.Err() == nil {
				receive(m)
			}
		}
	}))
}

// send never waits for the peer.
func (c *channel) send(m proto.Message) {
	if c.life.Err() == nil {
		c.system.Root.Send(c.peer, m)
	}
}

// dial gives a connection that closes with the channel, even if the peer is frozen.
func (c *channel) dial(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	plain, err := new(net.Dialer).DialContext(ctx, "tcp", c.address)
	if err != nil {
		c.cut(err)
		return nil, err
	}
	context.AfterFunc(c.life, func() { _ = plain.Close() })
	if c.client == nil {
		return plain, nil
	}
	config := c.client.Clone()
	config.ServerName, _, _ = net.SplitHostPort(c.address)
	secure := tls.Client(plain, config)
	if err = secure.HandshakeContext(ctx); err != nil {
		if _, noTLS := errors.AsType[tls.RecordHeaderError](err); noTLS {
			err = fmt.Errorf("it does not use TLS: %w", err)
		}
		c.cut(err)
		return nil, err
	}
	return secure, nil
}

// explain says why the stream to the peer ended.
func (c *channel) explain(err error, accepted bool) error {
	switch s := status.Convert(err); {
	case s.Code() == codes.Aborted:
		return errors.New(s.Message())
	case accepted:
		return errBroken
	case c.client == nil:
		return fmt.Errorf("it is not this version of pdrun, or it wants TLS: %s", s.Message())
	default:
		return fmt.Errorf("it is not this version of pdrun, or it refuses this certificate: %s", s.Message())
	}
}
