package httpdriver

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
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
	"github.com/pdrun/pdrun/kernel"
)

var errTooLarge = errors.New("the reply is too large")

// refusedOnWindows is WSAECONNREFUSED, which package syscall does not take for ECONNREFUSED.
const refusedOnWindows = syscall.Errno(10061)

type session struct {
	calls      []*call
	transports map[connectOptions]*transport
	deadline   deadline
	body       bytes.Buffer
	limited    io.LimitedReader
}

func (s *session) Close() error {
	s.deadline.release()
	for _, t := range s.transports {
		t.close()
	}
	return nil
}

func (s *session) Do(ctx context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	c := s.calls[op]
	timed := s.deadline.start(ctx, c.timeout)
	defer s.deadline.stop()
	req, err := c.request(timed, args)
	if err != nil {
		return driver.Reply{}, err
	}
	name := "RequestError"
	c.transport.sent, c.otherOrigin = false, nil
	var reply driver.Reply
	resp, err := c.client.Do(req)
	if err == nil {
		// Even an error's body is read, or the connection could not be used again.
		name, err = "BodyReadError", s.read(resp, c.maxBody)
		reply = driver.Reply{Body: s.body.Bytes(), Status: resp.StatusCode, Header: resp.Header}
		if code := resp.StatusCode; !c.ok.has(code) {
			why := errors.New(strings.TrimSpace(strconv.Itoa(code) + " " + http.StatusText(code)))
			return reply, c.failure(req, "HttpStatus"+strconv.Itoa(code), code/100 == 5, why)
		}
	}
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return driver.Reply{}, c.failure(req, name, false, ctx.Err())
	case timed.Err() != nil && c.acceptTimeout && c.transport.sent:
		return driver.Reply{}, nil
	case timed.Err() != nil:
		return driver.Reply{}, c.failure(req, "Timeout", true, fmt.Errorf("no whole reply within %s", c.timeout))
	case errors.Is(err, errTooLarge):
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

func (s *session) read(resp *http.Response, limit int64) error {
	defer resp.Body.Close()
	s.body.Reset()
	// After a switch of protocols, the body is the bare connection, which no timeout covers.
	if resp.Request.Method == http.MethodHead || resp.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	if resp.ContentLength > limit {
		return errTooLarge
	}
	s.limited = io.LimitedReader{R: resp.Body, N: limit + 1}
	n, err := s.body.ReadFrom(&s.limited)
	if n > limit {
		return errTooLarge
	}
	return err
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
