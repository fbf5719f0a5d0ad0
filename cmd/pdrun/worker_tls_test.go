//go:build unix

package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asVersion is the variable that stands in for the linker, in a process that a test starts.
const asVersion = "PDRUN_TEST_VERSION"

func init() { version = os.Getenv(asVersion) } //nolint:gochecknoinits // It must come before TestMain runs the command.

// newAuthority gives the flags of a new certificate for loopback, signed by a new authority. The last is --tls-ca.
func newAuthority(t *testing.T) []string {
	t.Helper()
	file := func(kind string, der []byte, err error) string {
		require.NoError(t, err)
		return tempFile(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	_, caKey, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "ca"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "leaf"}, NotAfter: ca.NotAfter, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	leafDER, leafErr := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return []string{
		"--tls-cert=" + file("CERTIFICATE", leafDER, leafErr), "--tls-key=" + file("PRIVATE KEY", keyDER, keyErr),
		"--tls-ca=" + file("CERTIFICATE", caDER, caErr),
	}
}

func sendJunk(t *testing.T, addr string) {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(20*time.Second)))
	_, err = io.WriteString(conn, strings.Repeat("junk\xff\x00", 100))
	require.NoError(t, err)
	if _, err = io.Copy(io.Discard, conn); err != nil {
		assert.NotContains(t, err.Error(), "timeout", "the worker hangs up")
	}
}

func TestWorkerWithTLSRefusesStrangersAndGoesOn(t *testing.T) {
	t.Parallel()
	s, ours, foreign := newTarget(t, httptest.NewServer), newAuthority(t), newAuthority(t)
	w := startWorker(t, ours...)
	args := s.args(t, counting, "--workers", w.addr)
	for name, flags := range map[string][]string{
		"no TLS": nil, "another authority": foreign, "a foreign certificate": {foreign[0], foreign[1], ours[2]},
	} {
		got := pdrunProcess(t, slices.Concat(args, flags)...)
		assert.Equal(t, statusFailure, got.status, name)
		assert.Contains(t, got.stderr, w.addr, name)
		assert.Regexp(t, "(?i)tls|certificate", got.stderr, name)
	}
	sendJunk(t, w.addr)
	assert.Empty(t, s.take())

	got := pdrunProcess(t, slices.Concat(args, ours)...)
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Equal(t, eachOnce(10), s.take())
}

func TestWorkerRefusesAnotherVersionAndGoesOn(t *testing.T) {
	t.Parallel()
	s, w := newTarget(t, httptest.NewServer), startWorker(t)
	args := s.args(t, counting, "--workers", w.addr)
	other := process(t, os.Args[0], args...)
	other.Env = append(other.Env, asVersion+"=0.0.1-other")
	out, err := other.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(out), "0.0.1-other")
	assert.Contains(t, string(out), buildVersion())
	sendJunk(t, w.addr)

	got := pdrunProcess(t, args...)
	require.Equal(t, statusOK, got.status, got.stderr)
	assert.Equal(t, eachOnce(10), s.take())
}

// The test holds the port, so an attempt to bind it would fail in other words, and expose nothing.
func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	s := newTarget(t, httptest.NewServer)
	held := s.Listener.Addr().String()
	everywhere := strings.Replace(held, "127.0.0.1", "0.0.0.0", 1)
	for _, args := range [][]string{{"worker"}, s.args(t, counting, "--workers", held)} {
		got := pdrunProcess(t, append(args, "--listen", everywhere)...)
		assert.Equal(t, statusFailure, got.status)
		assert.Contains(t, got.stderr, "TLS")
		assert.Contains(t, got.stderr, "loopback")
	}
}
