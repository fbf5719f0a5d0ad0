package httpdriver

import (
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// transport keeps one fiber's connection to each server. It stands in for the pool of an [http.Transport], which sends
// a request again, unseen, if a used connection breaks or an HTTP/2 stream is reset, though the server may have run it.
type transport struct {
	dialer *http.Transport
	conns  map[origin]*http.ClientConn
	// sent is set when a request is given to a connection.
	sent bool
}

type origin struct{ scheme, host string }

// brokenError is the failure of a request that had a connection.
type brokenError struct{ error }

func (e brokenError) Unwrap() error { return e.error }

func newTransport(config *tls.Config, h2c bool, connectTimeout time.Duration) *transport {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetHTTP1(!h2c)
	protocols.SetUnencryptedHTTP2(h2c)
	return &transport{conns: map[origin]*http.ClientConn{}, dialer: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		TLSClientConfig:     config,
		Protocols:           &protocols,
		DisableCompression:  true, // The server should do only the work that the op asks for.
	}}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.send(req)
	if err == nil || !wasNotProcessed(err) {
		return resp, err
	}
	again := req.WithContext(req.Context())
	if req.GetBody != nil {
		again.Body, _ = req.GetBody() // It reads a string.
	}
	return t.send(again)
}

// wasNotProcessed reports whether HTTP/2 promises that the server did nothing with a request. Only the error's text tells.
func wasNotProcessed(err error) bool {
	text := err.Error()
	return text == "http2: Transport received Server's graceful shutdown GOAWAY" || text == "http2: client conn not usable" ||
		strings.HasPrefix(text, "stream error:") && strings.Contains(text, "REFUSED_STREAM")
}

func (t *transport) send(req *http.Request) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	to := origin{req.URL.Scheme, req.URL.Host}
	conn := t.conns[to]
	if conn == nil || conn.Reserve() != nil {
		var err error
		if conn, err = t.connect(to, req); err != nil {
			return nil, err
		}
	}
	t.sent = true
	resp, err := conn.RoundTrip(req)
	if err != nil {
		return nil, brokenError{err}
	}
	return resp, nil
}

func (t *transport) connect(to origin, req *http.Request) (*http.ClientConn, error) {
	if old := t.conns[to]; old != nil {
		_ = old.Close() // It takes no more requests.
		delete(t.conns, to)
	}
	address, err := httpguts.PunycodeHostPort(net.JoinHostPort(req.URL.Hostname(), req.URL.Port()))
	if err != nil {
		return nil, err
	}
	conn, err := t.dialer.NewClientConn(req.Context(), to.scheme, address)
	if err == nil {
		t.conns[to] = conn
	}
	return conn, err
}

func (t *transport) close() {
	for _, conn := range t.conns {
		_ = conn.Close() // No reply is awaited, so nothing can be lost.
	}
	clear(t.conns)
}
