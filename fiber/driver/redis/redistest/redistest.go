// Package redistest runs a throwaway Redis server on loopback, and is public only because the driver's tests share it with
// those of the manual and with the benchmarks.
package redistest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/servertest"
)

// Server is a running redis-server that saves nothing.
type Server struct {
	*servertest.Process
	// Port and TLSPort are on 127.0.0.1, and URL names the first.
	Port, TLSPort int
	URL           string
	// CertFile is the server's certificate, and its own authority. With KeyFile it also serves a client.
	CertFile, KeyFile string
}

// Missing says why no server can be started, or is nil.
func Missing() error {
	_, err := exec.LookPath("redis-server")
	return err
}

// New starts a server that ends with the test, which is skipped if there is none. Options are those of redis-server.
func New(tb testing.TB, options ...string) *Server {
	tb.Helper()
	servertest.Need(tb, Missing())
	s, err := Start(tb.TempDir(), options...)
	require.NoError(tb, err)
	tb.Cleanup(s.Stop)
	return s
}

// Start runs a server with its files in a new folder within dir. The caller must stop it.
func Start(dir string, options ...string) (*Server, error) {
	dir, err := os.MkdirTemp(dir, "redis")
	if err != nil {
		return nil, err
	}
	s := &Server{}
	var errs [3]error
	for s.Port == s.TLSPort && errors.Join(errs[:]...) == nil {
		s.Port, errs[0] = servertest.FreePort()
		s.TLSPort, errs[1] = servertest.FreePort()
	}
	s.CertFile, s.KeyFile, errs[2] = servertest.WriteCertificate(dir)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	address := fmt.Sprint("127.0.0.1:", s.Port)
	cmd := exec.Command("redis-server", append([]string{
		"--bind", "127.0.0.1", "--port", strconv.Itoa(s.Port), "--save", "", "--tls-port", strconv.Itoa(s.TLSPort),
		"--tls-cert-file", s.CertFile, "--tls-key-file", s.KeyFile, "--tls-ca-cert-file", s.CertFile, "--tls-auth-clients", "no",
	}, options...)...)
	cmd.Dir, s.URL = dir, "redis://"+address
	s.Process, err = servertest.Start(cmd, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return s, err
}
