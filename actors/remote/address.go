package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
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

func transport(c *tls.Config) credentials.TransportCredentials {
	if c == nil {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(c)
}

func checkWorkers(given []string, secure bool) (workers []string, _ error) {
	if len(given) == 0 {
		return nil, errors.New("no workers are given")
	}
	for _, address := range given {
		address, err := checkAddress(address, secure)
		if err != nil {
			return nil, err
		}
		if slices.Contains(workers, address) {
			return nil, fmt.Errorf("worker %s is given twice", address)
		}
		workers = append(workers, address)
	}
	return workers, nil
}

// hostToward gives the local host that reaches an address.
func hostToward(ctx context.Context, address string) (string, error) {
	conn, err := (&net.Dialer{Timeout: poolPatience}).DialContext(ctx, "tcp", address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	host, _, err := net.SplitHostPort(conn.LocalAddr().String())
	return host, err
}
