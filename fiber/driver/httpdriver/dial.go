package httpdriver

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"

	"github.com/pdrun/pdrun/fiber/driver/internal/nowait"
)

// dialer makes a fiber's connections. It leaves to net/http those that speak HTTP/2 or pass a proxy.
type dialer struct {
	options connectOptions
	config  *tls.Config
	traffic *traffic
	std     *http.Transport
	// negotiated is a connection whose server chose HTTP/2, on its way to net/http.
	negotiated *tls.Conn
}

func newDialer(config *tls.Config, options connectOptions, counts *traffic) *dialer {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetHTTP1(!options.h2c)
	protocols.SetUnencryptedHTTP2(options.h2c)
	d := &dialer{options: options, config: config, traffic: counts}
	d.std = &http.Transport{
		DialContext:         func(ctx context.Context, _, address string) (net.Conn, error) { return d.dialTCP(ctx, address) },
		TLSHandshakeTimeout: options.timeout,
		TLSClientConfig:     config.Clone(),
		Protocols:           &protocols,
		DisableCompression:  true, // The server should do only the work that the op asks for.
	}
	if options.proxy != "" {
		d.std.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(options.proxy) }
	}
	if d.mayOwn() {
		d.std.DialTLSContext = func(context.Context, string, string) (net.Conn, error) { return d.negotiated, nil }
	}
	return d
}

func (d *dialer) mayOwn() bool { return nowait.Supported && d.options.proxy == "" && !d.options.h2c }

func (d *dialer) dialTCP(ctx context.Context, address string) (countedConn, error) {
	conn, err := (&net.Dialer{Timeout: d.options.timeout}).DialContext(ctx, "tcp", address)
	return countedConn{conn, d.traffic}, err
}

// dial gives a connection of one kind or the other.
func (d *dialer) dial(ctx context.Context, scheme, address string) (*http1Conn, *http.ClientConn, error) {
	if d.mayOwn() && (scheme == "http" || scheme == "https") {
		if conn, err := d.dialOwned(ctx, scheme, address); conn != nil || err != nil {
			return conn, nil, err
		}
	}
	conn, err := d.std.NewClientConn(ctx, scheme, address)
	return nil, conn, err
}

// dialOwned gives no connection if the server chooses HTTP/2.
func (d *dialer) dialOwned(ctx context.Context, scheme, address string) (*http1Conn, error) {
	tcp, err := d.dialTCP(ctx, address)
	if err != nil {
		return nil, err
	}
	s, err := newSocket(tcp)
	if err != nil {
		_ = tcp.Close() // Nothing was sent.
		return nil, err
	}
	if scheme == "http" {
		return newHTTP1Conn(s, s), nil
	}
	config := d.config.Clone()
	config.NextProtos = []string{"h2", "http/1.1"}
	config.ServerName, _, _ = net.SplitHostPort(address) // It has just been dialled.
	secure := tls.Client(s, config)
	ctx, cancel := context.WithTimeout(ctx, d.options.timeout)
	defer cancel()
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = tcp.Close() // No request was sent.
		return nil, err
	}
	if secure.ConnectionState().NegotiatedProtocol == "h2" {
		d.negotiated = secure
		return nil, nil
	}
	return newHTTP1Conn(s, secure), nil
}
