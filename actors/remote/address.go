package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

const loopback = "127.0.0.1"

// checkAddress gives an address as HOST:PORT. Without TLS it must be on loopback.
func checkAddress(address string, secure bool) (string, error) {
	full := strings.TrimSpace(address)
	if !strings.Contains(full, ":") {
		full = ":" + full
	}
	host, port, err := net.SplitHostPort(full)
	if _, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil {
		return "", fmt.Errorf("%q is not an address: want HOST:PORT, or a port", address)
	}
	host = cmp.Or(host, loopback)
	if !secure && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", fmt.Errorf("%s is not a loopback address, so it needs mutual TLS: give a certificate, a key and a CA", address)
	}
	return net.JoinHostPort(host, port), nil
}

// load gives a configuration for both dialling and listening, or nil for no TLS.
func (t TLS) load() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil //nolint:nilnil // As in package tls, nil means none.
	}
	if t.CertFile == "" || t.KeyFile == "" || t.CAFile == "" {
		return nil, errors.New("mutual TLS needs all three of a certificate, a key and a CA")
	}
	pair, err := tls.LoadX509KeyPair(t.CertFile, t.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("the certificate %s and key %s: %w", t.CertFile, t.KeyFile, err)
	}
	pem, err := os.ReadFile(t.CAFile)
	if err != nil {
		return nil, fmt.Errorf("the CA: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("the CA %s holds no PEM certificate", t.CAFile)
	}
	return &tls.Config{
		Certificates: []tls.Certificate{pair}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert,
		MinVersion: tls.VersionTLS13, NextProtos: []string{"h2"},
	}, nil
}

// anyName is for dialling a coordinator back. Whoever has a client certificate from the CA may be one, under any name.
func anyName(c *tls.Config) *tls.Config {
	if c == nil {
		return nil
	}
	c = c.Clone()
	c.InsecureSkipVerify = true // VerifyConnection checks the chain.
	c.VerifyConnection = func(s tls.ConnectionState) error {
		opts := x509.VerifyOptions{Roots: c.RootCAs, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
		for _, cert := range s.PeerCertificates[1:] {
			opts.Intermediates.AddCert(cert)
		}
		_, err := s.PeerCertificates[0].Verify(opts)
		return err
	}
	return c
}

// probe finds out why a worker cannot be reached, which the library would hide. It gives the local host that reaches it.
func probe(ctx context.Context, address string, secure *tls.Config) (string, error) {
	dialer := &net.Dialer{Timeout: poolPatience}
	dial, hint := dialer.DialContext, "it is no pdrun worker, or it wants TLS"
	if secure != nil {
		dial, hint = (&tls.Dialer{NetDialer: dialer, Config: secure}).DialContext, "it is no pdrun worker, or it refuses this certificate"
	}
	conn, err := dial(ctx, "tcp", address)
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		return "", fmt.Errorf("it does not use TLS: %w", err)
	} else if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(poolPatience))
	// An HTTP/2 server answers the preface with its settings. Under TLS it sends them unasked, and a write could lose
	// the alert that says why it refuses. A failed write shows in the read.
	if secure == nil {
		_, _ = io.WriteString(conn, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
	}
	const typeAt, settings = 3, 4
	var header [9]byte
	switch _, err := io.ReadFull(conn, header[:]); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "", fmt.Errorf("it did not answer in %v", poolPatience)
	case err != nil:
		return "", fmt.Errorf("%s: %w", hint, err)
	case header[typeAt] != settings:
		return "", errors.New(hint)
	}
	host, _, err := net.SplitHostPort(conn.LocalAddr().String())
	return host, err
}
