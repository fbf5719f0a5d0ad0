package redis

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"math"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/nowait"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
)

const (
	bufferSize = 16 << 10
	// loginLimit is the most that a server may say while a connection is set up.
	loginLimit = 1 << 20
)

// connection is one socket, and a client of the library that can use no other. Dialling, time limits and giving up are
// done here, so the library has nothing to retry or to log.
type connection struct {
	tcp     net.Conn
	stream  stream
	client  *goredis.Client
	watcher sqlop.Watcher
}

// stream is the socket as the library sees it, above any TLS.
type stream struct {
	net.Conn
	traffic *driver.Traffic
	// allowed is how many more bytes may be read.
	allowed int64
}

func (s *stream) Read(p []byte) (n int, err error) {
	if s.allowed <= 0 {
		return 0, fail.ErrTooLarge
	}
	n, err = s.Conn.Read(p[:min(int64(len(p)), s.allowed)])
	s.allowed -= int64(n)
	s.traffic.Received += uint64(n) //nolint:gosec // It is not negative.
	return n, err
}

func (s *stream) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	s.traffic.Sent += uint64(n) //nolint:gosec // It is not negative.
	return n, err
}

// The library's deadlines would undo ours, and its Close would wait on TLS.
func (*stream) SetDeadline(time.Time) error      { return nil }
func (*stream) SetReadDeadline(time.Time) error  { return nil }
func (*stream) SetWriteDeadline(time.Time) error { return nil }
func (*stream) Close() error                     { return nil }

func (t *target) connect(ctx context.Context, deadline time.Time, traffic *driver.Traffic) (*connection, error) {
	tcp, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, "tcp", t.hostPort)
	if err != nil {
		return nil, err
	}
	c := &connection{tcp: tcp, stream: stream{traffic: traffic}}
	if err := c.logIn(ctx, deadline, t); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *connection) logIn(ctx context.Context, deadline time.Time, t *target) error {
	if err := c.limit(ctx, deadline, loginLimit); err != nil {
		return err
	}
	socket := sqlop.WrapSocket(c.tcp)
	if c.stream.Conn = socket; t.tls != nil {
		secure := tls.Client(socket, t.tls)
		if err := secure.HandshakeContext(ctx); err != nil {
			return fmt.Errorf("the TLS handshake: %w", err)
		}
		c.stream.Conn = secure
	}
	sqlop.Hold(socket, true) // Every write is followed by a read.
	var taken atomic.Bool
	c.client = goredis.NewClient(&goredis.Options{
		Addr: t.hostPort, Username: t.user, Password: t.password, DB: t.database, Protocol: t.protocol,
		Dialer: func(context.Context, string, string) (net.Conn, error) {
			if taken.Swap(true) {
				return nil, net.ErrClosed
			}
			return &c.stream, nil
		},
		MaxRetries: -1, DialerRetries: 1, DialTimeout: -1, ReadTimeout: -2, WriteTimeout: -2, PoolTimeout: math.MaxInt64,
		PoolSize: 1, PipelinePoolSize: -1, ConnMaxIdleTime: -1, ReadBufferSize: bufferSize, WriteBufferSize: bufferSize,
		DisableIdentity: true, MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	// The library logs in only before a command. The answer to this one does not matter.
	return c.send(goredis.NewRawWriteToCmd(ctx, io.Discard, "PING"))
}

// limit readies the connection for one exchange.
func (c *connection) limit(ctx context.Context, deadline time.Time, bytes int64) error {
	c.watcher.Watch(ctx, c.tcp)
	c.stream.allowed = bytes
	if err := c.tcp.SetDeadline(deadline); err != nil {
		return err
	}
	return ctx.Err() // The new deadline may have undone the watcher's.
}

// send gives the library no context, since the watcher stops the socket itself.
func (c *connection) send(commands ...goredis.Cmder) error {
	ctx := context.Background()
	if len(commands) == 1 {
		return c.client.Process(ctx, commands[0])
	}
	pipeline := c.client.Pipeline()
	if err := pipeline.BatchProcess(ctx, commands...); err != nil {
		return err
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// isStale reports whether the server has closed the connection, or sent something, since the last reply.
func (c *connection) isStale() (stale bool) {
	file, ok := c.tcp.(syscall.Conn)
	if !ok || !nowait.Supported {
		return false
	}
	raw, err := file.SyscallConn()
	return err != nil || raw.Control(func(fd uintptr) {
		_, errno := nowait.Read(fd, make([]byte, 1))
		stale = errno != syscall.EAGAIN
	}) != nil || stale
}

func (c *connection) close() {
	c.watcher.Release()
	_ = c.tcp.Close() // Nothing is waiting to be sent.
	if c.client != nil {
		_ = c.client.Close() // It only frees the pool.
	}
}
