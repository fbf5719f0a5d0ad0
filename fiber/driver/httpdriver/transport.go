package httpdriver

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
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
	// awaited is the server that was given the latest request, unless a connection is still being made.
	awaited origin
	traffic *traffic
}

type origin struct{ scheme, host string }

// brokenError is the failure of a request that had a connection.
type brokenError struct{ error }

func (e brokenError) Unwrap() error { return e.error }

func newTransport(config *tls.Config, options connectOptions, counts *traffic) *transport {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetHTTP1(!options.h2c)
	protocols.SetUnencryptedHTTP2(options.h2c)
	dialer := &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: options.timeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return countedConn{conn, counts}, nil
		},
		TLSHandshakeTimeout: options.timeout,
		TLSClientConfig:     config,
		Protocols:           &protocols,
		DisableCompression:  true, // The server should do only the work that the op asks for.
	}
	if options.proxy != "" {
		dialer.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(options.proxy) }
	}
	return &transport{conns: map[origin]*http.ClientConn{}, dialer: dialer, traffic: counts}
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.send(req)
	if err == nil || !wasNotProcessed(err) {
		return resp, err
	}
	again := req.WithContext(req.Context())
	if req.GetBody != nil {
		again.Body, _ = req.GetBody() // It never fails.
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
	t.sent, t.awaited = true, to
	resp, err := conn.RoundTrip(req)
	if err != nil {
		return nil, brokenError{err}
	}
	t.traffic.attempt.FirstByte = time.Since(t.traffic.started)
	return resp, nil
}

// drop closes the connection to a server, if there is one.
func (t *transport) drop(to origin) {
	if conn := t.conns[to]; conn != nil {
		_ = conn.Close() // No reply is awaited any longer.
		delete(t.conns, to)
	}
}

func (t *transport) connect(to origin, req *http.Request) (*http.ClientConn, error) {
	t.drop(to)
	t.awaited = origin{}
	address, err := httpguts.PunycodeHostPort(net.JoinHostPort(req.URL.Hostname(), req.URL.Port()))
	if err != nil {
		return nil, err
	}
	started := time.Now()
	conn, err := t.dialer.NewClientConn(req.Context(), to.scheme, address)
	if err == nil {
		t.conns[to] = conn
		t.traffic.attempt.Connections++
		t.traffic.attempt.Connecting += time.Since(started)
	}
	return conn, err
}

func (t *transport) close() {
	for _, conn := range t.conns {
		_ = conn.Close() // No reply is awaited, so nothing can be lost.
	}
	clear(t.conns)
}
