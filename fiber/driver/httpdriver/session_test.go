package httpdriver_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

// newServer is not yet started. It counts its connections.
func newServer(t *testing.T) (*httptest.Server, *atomic.Int32) {
	number := func(r *http.Request) int { n, _ := strconv.Atoi(r.PathValue("n")); return n }
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) })
	mux.HandleFunc("/status/{n}", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(number(r))
		_, _ = w.Write(make([]byte, 300_000))
	})
	mux.HandleFunc("/size/{n}", func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(make([]byte, number(r))) })
	mux.HandleFunc("/hop/{n}", func(w http.ResponseWriter, r *http.Request) {
		if n := number(r); n > 0 {
			http.Redirect(w, r, strconv.Itoa(n-1)+"?secret", http.StatusTemporaryRedirect)
		} else {
			_, _ = io.Copy(w, r.Body)
		}
	})
	mux.HandleFunc("/astray", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/%zz?secret")
		w.WriteHeader(http.StatusFound)
	})
	mux.HandleFunc("/short", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })
	mux.HandleFunc("/freeze", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/stall", func(w http.ResponseWriter, r *http.Request) { w.(http.Flusher).Flush(); <-r.Context().Done() })
	server, connections := httptest.NewUnstartedServer(mux), new(atomic.Int32)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	t.Cleanup(server.Close)
	return server, connections
}

func TestEachFiberKeepsOneConnection(t *testing.T) {
	for h2c, proto := range map[bool]string{false: "HTTP/1.1", true: "HTTP/2.0"} {
		server, connections := newServer(t)
		server.Config.Protocols = new(http.Protocols)
		server.Config.Protocols.SetHTTP1(true)
		server.Config.Protocols.SetUnencryptedHTTP2(true)
		server.Start()
		settings := []string{"base_url=" + server.URL, fmt.Sprint("h2c=", h2c)}
		op, d := optest.Op(t, `uri: "/status/{v}", ok_status: "200-299, 404"`, settings...), httpdriver.New()
		for range 2 {
			s := optest.Open(t, d, op, optest.Op(t, "uri: /", settings...))
			for _, code := range []int{200, 503, 404, 400, 204, 500} {
				if _, err := s.Do(t.Context(), 0, optest.Args(t, op, code)); code < 300 || code == 404 {
					require.NoError(t, err)
				} else {
					assert.Equal(t, code >= 500, optest.Failure(t, err, fmt.Sprint("HttpStatus", code)).Retryable)
				}
				reply, err := s.Do(t.Context(), 1, nil)
				require.NoError(t, err)
				assert.Equal(t, proto, string(reply.Body))
			}
		}
		assert.EqualValues(t, 2, connections.Load())
	}
}

func TestErrorsHaveNamesAndNoSecrets(t *testing.T) {
	server, _ := newServer(t)
	server.Start()
	do := func(path, fields string) (string, error) {
		return optest.Do(t, httpdriver.New(), optest.Op(t, `headers: {A: secret}, uri: "`+path+`?secret", `+fields,
			"base_url="+strings.Replace(server.URL, "//", "//secret:secret@", 1), "max_body=1KiB"), nil)
	}
	for path, name := range map[string]string{
		"/size/1025": "BodyTooLarge", "/size/99999": "BodyTooLarge", "/status/418": "HttpStatus418",
		"/short": "BodyReadError", "/hop/11": "HttpError", "/astray": "RequestError",
	} {
		_, err := do(path, "method: GET")
		assert.NotContains(t, optest.Failure(t, err, name).Error(), "secret")
	}
	body, err := do("/size/1024", "method: GET")
	require.NoError(t, err)
	assert.Len(t, body, 1024)
	_, err = do("/size/1025", "method: HEAD")
	require.NoError(t, err)
	body, err = do("/hop/10", "method: POST, body: again")
	require.NoError(t, err)
	assert.Equal(t, "again", body)

	server.Close()
	_, err = do("/", "method: GET")
	assert.True(t, optest.Failure(t, err, "ConnectionRefused").Retryable)
	assert.NotContains(t, err.Error(), "secret")
}

func TestTimeouts(t *testing.T) {
	server, _ := newServer(t)
	server.Start()
	base := "base_url=" + server.URL
	s := optest.Open(t, httpdriver.New(), optest.Op(t, "uri: /", base),
		optest.Op(t, "uri: /freeze", base, "timeout=30"),
		optest.Op(t, "uri: /stall, request_timeout_ms: 30", base),
		optest.Op(t, "uri: /freeze, request_timeout_ms: 30, on_timeout: accept", base),
		optest.Op(t, "uri: /freeze, on_timeout: accept", base))
	for _, op := range []int{0, 1, 0, 2, 0, 3, 0} {
		if _, err := s.Do(t.Context(), op, nil); op == 1 || op == 2 {
			assert.True(t, optest.Failure(t, err, "Timeout").Retryable)
		} else {
			require.NoError(t, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, err := s.Do(ctx, 4, nil)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestTLS(t *testing.T) {
	server, _ := newServer(t)
	server.EnableHTTP2, server.TLS = true, &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	cert, key := save("CERTIFICATE", server.Certificate().Raw), save("PRIVATE KEY", der)
	do := func(settings ...string) (string, error) {
		return optest.Do(t, httpdriver.New(), optest.Op(t, "uri: /", append(settings, "base_url="+server.URL)...), nil)
	}
	for _, trust := range []string{"ca_file=" + cert, "insecure=true"} {
		proto, err := do(trust, "cert_file="+cert, "key_file="+key)
		require.NoError(t, err)
		assert.Equal(t, "HTTP/2.0", proto)
		_, err = do(trust)
		_ = optest.Failure(t, err, "RequestError")
	}
	_, err = do("cert_file="+cert, "key_file="+key)
	assert.ErrorContains(t, err, "'ca_file'")
}
