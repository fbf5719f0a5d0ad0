package httpdriver

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// transport keeps one fiber's connection to each server. It stands in for the pool of an [http.Transport], which sends
// a request again, unseen, if a used connection breaks or an HTTP/2 stream is reset, though the server may have run it.
type transport struct {
	dialer *dialer
	// A server's connection is in owned if the fiber runs it, and in conns if net/http does.
	owned map[origin]*http1Conn
	conns map[origin]*http.ClientConn
	// sweepAt is the size of owned at which the connections that servers have closed are let go.
	sweepAt int
	// sent is set when a request is given to a connection.
	sent bool
	// awaited is the server that was given the latest request, unless a connection is still being made.
	awaited origin
	traffic *traffic
}

type origin struct{ scheme, host string }

// brokenError is the failure of a request that had a connection.
type brokenError struct{ error }

func (e brokenError) Unwrap() error { return e.error }

func newTransport(config *tls.Config, options connectOptions, counts *traffic) *transport {
	return &transport{
		dialer: newDialer(config, options, counts), traffic: counts,
		owned: map[origin]*http1Conn{}, conns: map[origin]*http.ClientConn{},
	}
}

func (t *transport) roundTrip(req *http.Request, last *lastHead) (*http.Response, error) {
	resp, err := t.send(req, last)
	if errors.Is(err, errStale) || err != nil && wasNotProcessed(err) {
		again := req.WithContext(req.Context())
		if req.GetBody != nil {
			again.Body, _ = req.GetBody() // It never fails.
		}
		return t.send(again, last)
	}
	return resp, err
}

// wasNotProcessed reports whether HTTP/2 promises that the server did nothing with a request. Only the error's text tells.
func wasNotProcessed(err error) bool {
	text := err.Error()
	return text == "http2: Transport received Server's graceful shutdown GOAWAY" || text == "http2: client conn not usable" ||
		strings.HasPrefix(text, "stream error:") && strings.Contains(text, "REFUSED_STREAM")
}

func (t *transport) send(req *http.Request, last *lastHead) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	to := origin{req.URL.Scheme, req.URL.Host}
	if !t.reserve(to) {
		if err := t.connect(to, req); err != nil {
			return nil, err
		}
	}
	if conn := t.owned[to]; conn != nil {
		return t.sendOwned(req.Context(), to, conn, req, nil, last)
	}
	resp, err := t.conns[to].RoundTrip(req)
	return t.record(to, resp, err)
}

// reserve reports whether there is a connection to a server that may take a request.
func (t *transport) reserve(to origin) bool {
	if conn := t.owned[to]; conn != nil {
		return !conn.closed
	}
	return t.conns[to] != nil && t.conns[to].Reserve() == nil
}

func (t *transport) sendOwned(ctx context.Context, to origin, conn *http1Conn, req *http.Request, wire []byte, last *lastHead) (*http.Response, error) {
	resp, err := conn.exchange(ctx, req, wire, last)
	if errors.Is(err, errStale) {
		return nil, err
	}
	return t.record(to, resp, err)
}

// record notes the outcome of a request that was given to a connection.
func (t *transport) record(to origin, resp *http.Response, err error) (*http.Response, error) {
	t.sent, t.awaited = true, to
	if err != nil {
		return nil, brokenError{err}
	}
	t.traffic.attempt.FirstByte = time.Since(t.traffic.started)
	return resp, nil
}

// drop closes the connection to a server, if there is one.
func (t *transport) drop(to origin) {
	if conn := t.owned[to]; conn != nil {
		conn.close()
		delete(t.owned, to)
	}
	if conn := t.conns[to]; conn != nil {
		_ = conn.Close() // No reply is awaited any longer.
		delete(t.conns, to)
	}
}

func (t *transport) connect(to origin, req *http.Request) error {
	t.drop(to)
	t.sweep()
	t.awaited = origin{}
	address, err := httpguts.PunycodeHostPort(net.JoinHostPort(req.URL.Hostname(), port(req.URL)))
	if err != nil {
		return err
	}
	started := time.Now()
	owned, conn, err := t.dialer.dial(req.Context(), to.scheme, address)
	switch {
	case err != nil:
		return err
	case owned != nil:
		t.owned[to] = owned
	default:
		t.conns[to] = conn
	}
	t.traffic.attempt.Connections++
	t.traffic.attempt.Connecting += time.Since(started)
	return nil
}

// sweep keeps a fiber that visits ever more servers from holding sockets that nobody watches.
func (t *transport) sweep() {
	if len(t.owned) <= t.sweepAt {
		return
	}
	for to, conn := range t.owned {
		if conn.closed || !conn.isQuiet() {
			t.drop(to)
		}
	}
	t.sweepAt = 2 * len(t.owned)
}

func (t *transport) close() {
	for to := range t.owned {
		t.drop(to)
	}
	for to := range t.conns {
		t.drop(to)
	}
}
