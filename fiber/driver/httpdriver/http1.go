package httpdriver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// maxHead bounds the headers of a reply, with those of the 1xx replies before it.
	maxHead = 10 << 20
	// smallBody is the most that a fiber sends before it listens. The system's buffers take that much at once.
	smallBody = 16 << 10
	// uploadGrace is how long an upload may go on after its whole reply, before the connection is given up.
	uploadGrace = 50 * time.Millisecond
)

var (
	errLongHead = errors.New("the reply's headers are longer than 10 MiB")
	errNoReply  = errors.New("the server closed the connection without a reply")
)

// http1Conn is an HTTP/1.1 connection that its fiber writes and reads by itself, in net/http's wire format.
type http1Conn struct {
	socket *socket
	// stream is the socket, or TLS over it.
	stream       net.Conn
	limited      io.LimitedReader
	reader       *bufio.Reader
	writer       *bufio.Writer
	used, closed bool
	watch        *watch
	// uploaded gives the end of a large request, and is nil if none is being written.
	uploaded chan error
	body     http1Body
}

// watch closes a socket if a context ends during an exchange. One serves all the exchanges that have that context.
type watch struct {
	done <-chan struct{}
	stop func() bool
	busy atomic.Bool
}

func newHTTP1Conn(s *socket, stream net.Conn) *http1Conn {
	c := &http1Conn{socket: s, stream: stream, limited: io.LimitedReader{R: stream}, writer: bufio.NewWriter(stream)}
	c.reader = bufio.NewReader(&c.limited)
	return c
}

// exchange sends a request once, and reads the head of its reply. If wire is not nil, it is the request as it is sent.
// The error is errStale only if nothing was sent.
func (c *http1Conn) exchange(ctx context.Context, req *http.Request, wire []byte, last *lastHead) (resp *http.Response, err error) {
	c.watchFor(ctx)
	c.limited.N = maxHead
	if err = ctx.Err(); err == nil {
		err = c.send(req, wire)
	}
	if err == nil {
		resp, err = c.readHead(req, last)
	}
	if err != nil {
		if c.limited.N <= 0 {
			err = errLongHead
		}
		c.finish(false)
		return nil, err
	}
	c.used, c.limited.N = true, math.MaxInt64
	reusable := !resp.Close && !req.Close && resp.StatusCode >= http.StatusOK
	if resp.Body == http.NoBody {
		c.finish(reusable)
	} else {
		c.body = http1Body{conn: c, from: resp.Body, reusable: reusable}
		resp.Body = &c.body
	}
	return resp, nil
}

func (c *http1Conn) watchFor(ctx context.Context) {
	if c.watch == nil || c.watch.done != ctx.Done() {
		if c.watch != nil {
			c.watch.stop()
		}
		w := &watch{done: ctx.Done()}
		w.stop = context.AfterFunc(ctx, func() {
			if w.busy.Load() {
				_ = c.socket.Close() // The fiber meets the error.
			}
		})
		c.watch = w
	}
	c.watch.busy.Store(true)
}

// send returns when the reply begins.
func (c *http1Conn) send(req *http.Request, wire []byte) (err error) {
	switch {
	case req.ContentLength > smallBody:
		if c.used && !c.isQuiet() {
			return errStale
		}
		// A server may reply before it has read everything, and read no more until that reply is taken.
		uploaded := make(chan error, 1)
		c.uploaded = uploaded
		go func() { uploaded <- c.write(req, nil) }()
	case c.used:
		c.socket.hold(false)
		fallthrough
	default:
		// A server that has broken the connection may have said why, so only other errors end the exchange.
		if err = c.write(req, wire); err != nil && !c.socket.holding {
			if _, broken := errors.AsType[*net.OpError](err); !broken {
				return err
			}
		}
	}
	if err == nil || !c.socket.holding {
		_, err = c.reader.Peek(1)
	}
	if c.socket.holding {
		return errStale
	} else if errors.Is(err, io.EOF) {
		return errNoReply
	}
	return err
}

func (c *http1Conn) write(req *http.Request, wire []byte) error {
	if wire != nil {
		_, err := c.stream.Write(wire)
		return err
	}
	if err := req.Write(unflushed{c.writer}); err != nil {
		return err
	}
	return c.writer.Flush()
}

// unflushed hides a buffer from net/http, which would send the head of some requests in a packet of its own.
type unflushed struct{ *bufio.Writer }

// isQuiet reports whether an idle connection is open and has nothing to read. If not, it is of no more use.
func (c *http1Conn) isQuiet() bool {
	c.socket.hold(true)
	_, _ = c.reader.Peek(1) // Only a quiet socket stops holding.
	return !c.socket.holding
}

// readHead passes over 1xx replies, other than a switch of protocols.
func (c *http1Conn) readHead(req *http.Request, last *lastHead) (*http.Response, error) {
	// The replies of a chain of redirects are all in use at once, and cannot share the memory of one.
	resp, err := last.read(c.reader, req, req.Response == nil && req.Method != http.MethodHead)
	for err == nil && resp.StatusCode/100 == 1 && resp.StatusCode != http.StatusSwitchingProtocols {
		resp, err = http.ReadResponse(c.reader, req)
	}
	return resp, err
}

// finish ends an exchange.
func (c *http1Conn) finish(reusable bool) {
	if c.uploaded != nil && reusable {
		select {
		case err := <-c.uploaded:
			c.uploaded, reusable = nil, err == nil
		case <-time.After(uploadGrace):
			reusable = false
		}
	}
	if !reusable {
		c.close()
	}
	c.watch.busy.Store(false)
}

func (c *http1Conn) close() {
	if c.closed {
		return
	}
	if c.uploaded != nil {
		_ = c.socket.Close() // This ends the upload.
		<-c.uploaded
	}
	c.closed, c.uploaded, c.socket.holding = true, nil, false
	_ = c.stream.Close() // No reply is awaited any longer.
	if c.watch != nil {
		c.watch.stop()
	}
}

// http1Body ends the exchange when the body ends. To close it sooner closes the connection, since the rest may never end.
type http1Body struct {
	conn     *http1Conn
	from     io.Reader
	reusable bool
	err      error
}

func (b *http1Body) Read(p []byte) (n int, _ error) {
	if b.err == nil {
		if n, b.err = b.from.Read(p); b.err != nil {
			b.conn.finish(b.reusable && errors.Is(b.err, io.EOF))
		}
	}
	return n, b.err
}

func (b *http1Body) Close() error {
	if b.err == nil {
		b.err = http.ErrBodyReadAfterClose
		b.conn.finish(false)
	}
	return nil
}
