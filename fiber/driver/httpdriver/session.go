package httpdriver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
)

// refusedOnWindows is WSAECONNREFUSED, which package syscall does not take for ECONNREFUSED.
const refusedOnWindows = syscall.Errno(10061)

type session struct {
	calls      []*call
	transports map[connectOptions]*transport
	deadline   deadline
	traffic    traffic
	content    content
	// stanzaJar serves the ops that keep their cookies for a stanza.
	stanzaJar jar
	// replies are those of the latest op: of each redirect, and the last.
	replies []*http.Response
}

// StartStanza forgets the cookies of the last one.
func (s *session) StartStanza() {
	if len(s.stanzaJar) > 0 {
		clear(s.stanzaJar)
	}
}

func (s *session) Close() error {
	s.deadline.release()
	for _, t := range s.transports {
		t.close()
	}
	return nil
}

func (s *session) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	s.replies = s.replies[:0]
	s.traffic.start()
	reply, err := s.attempt(ctx, s.calls[op], args)
	reply.Traffic = s.traffic.take()
	return reply, err
}

func (s *session) attempt(ctx context.Context, c *call, args []kernel.Value) (driver.Reply, error) {
	timed := s.deadline.start(ctx, c.timeout)
	defer s.deadline.stop()
	c.transport.sent, c.otherOrigin = false, nil
	req, resp, err := c.send(timed, args)
	if req == nil {
		return driver.Reply{}, err
	}
	name := "RequestError"
	var reply driver.Reply
	if err == nil {
		name = "BodyReadError"
		reply, err = s.read(c, resp) // Even an error's body is read, or the connection could not be used again.
	}
	if err != nil && timed.Err() != nil {
		c.transport.drop(c.transport.awaited) // HTTP/2 ends only the stream, and would use a dead connection again.
	}
	if reply.Status != 0 && !c.ok.has(reply.Status) {
		why := errors.New(strings.TrimSpace(strconv.Itoa(reply.Status) + " " + http.StatusText(reply.Status)))
		return reply, c.failure(req, "HttpStatus"+strconv.Itoa(reply.Status), reply.Status/100 == 5, why)
	}
	switch {
	case err == nil && c.turnedAway(req, resp.Request):
		return reply, c.failure(req, "LoginRequired", false, errNotLoggedIn)
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return driver.Reply{}, c.failure(req, name, false, ctx.Err())
	case timed.Err() != nil && c.acceptTimeout && c.transport.sent:
		return driver.Reply{}, nil
	case timed.Err() != nil:
		return driver.Reply{}, c.failure(req, "Timeout", true, fmt.Errorf("no whole reply within %s", c.timeout))
	case errors.Is(err, fail.ErrTooLarge):
		return driver.Reply{}, c.failure(req, "BodyTooLarge", false, fmt.Errorf("%w: 'max_body' is %d bytes", err, c.maxBody))
	case errors.Is(err, errRefused):
		name = "RedirectRefused"
	case errors.Is(err, errRedirects):
		name = "HttpError"
	case errors.Is(err, syscall.ECONNREFUSED), runtime.GOOS == "windows" && errors.Is(err, refusedOnWindows):
		name = "ConnectionRefused"
	default:
		if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
			name = "Timeout"
		}
	}
	_, broken := errors.AsType[brokenError](err)
	return driver.Reply{}, c.failure(req, name, broken || name == "ConnectionRefused" || name == "Timeout", withoutQuotedText(err))
}

// read takes in the last reply of an op, and makes ready the parts of it that the op reads.
func (s *session) read(c *call, resp *http.Response) (driver.Reply, error) {
	reply := driver.Reply{Status: resp.StatusCode, Header: resp.Header}
	if redirect := resp.Request.Response; redirect != nil && resp.Header["Location"] == nil {
		reply.Header["Location"] = redirect.Header["Location"] // It is where a POST has put what it made.
	}
	if c.readsURL {
		u := *resp.Request.URL
		u.User = nil
		reply.URL = u.String()
	}
	err := s.content.read(resp, c.maxBody)
	if err == nil && c.readsBody {
		err = s.content.decode(resp.Header, c.maxBody)
	}
	if err == nil && c.readsBody || c.lastHead.isPlain(resp) || resp.Header["Content-Encoding"] == nil {
		reply.Body = s.content.body.Bytes()
	}
	return reply, err
}

// failure names the request without its path, query or user, which may be secret.
func (c *call) failure(req *http.Request, name string, retryable bool, why error) error {
	if c.otherOrigin != nil {
		why = fmt.Errorf("redirected to %s://%s, without the op's headers: %w", c.otherOrigin.Scheme, c.otherOrigin.Host, why)
	}
	u := req.URL
	return &driver.Error{Name: name, Retryable: retryable,
		Err: fmt.Errorf("%s %s://%s: %w", req.Method, u.Scheme, u.Host, why)}
}

// withoutQuotedText drops the URLs and header lines that net/http quotes in its errors.
func withoutQuotedText(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w (see the settings 'ca_file' and 'insecure')", err)
	}
	if _, ok := errors.AsType[textproto.ProtocolError](err); ok {
		return errors.New("the reply has a malformed header")
	}
	if before, _, quotes := strings.Cut(err.Error(), `"`); quotes {
		return errors.New(strings.TrimRight(before, ": ["))
	}
	return err
}

// deadline is a context and a timer that serve op after op until one times out, which saves making them for each.
type deadline struct {
	parent <-chan struct{}
	ctx    context.Context
	cancel context.CancelFunc
	timer  *time.Timer
}

func (d *deadline) start(parent context.Context, timeout time.Duration) context.Context {
	if d.ctx != nil && d.parent == parent.Done() {
		d.timer.Reset(timeout)
		return d.ctx
	}
	d.release()
	d.parent = parent.Done()
	d.ctx, d.cancel = context.WithCancel(parent)
	d.timer = time.AfterFunc(timeout, d.cancel)
	return d.ctx
}

func (d *deadline) stop() {
	if !d.timer.Stop() {
		d.release()
	}
}

func (d *deadline) release() {
	if d.ctx != nil {
		d.cancel()
		d.ctx = nil
	}
}
