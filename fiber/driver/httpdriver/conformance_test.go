package httpdriver_test

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/drivertest"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

func TestConformance(t *testing.T) {
	for _, c := range []struct {
		name, slow string
		http2      bool
	}{
		{"HTTP 1", "/silent", false}, {"HTTP 1, a body that never ends", "/endless", false},
		{"HTTP 2", "/silent", true}, {"HTTP 2, a body that never ends", "/endless", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var mu sync.Mutex
			var received []string
			var connections atomic.Int64
			mux := http.NewServeMux()
			mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
				token, _ := io.ReadAll(r.Body)
				mu.Lock()
				defer mu.Unlock()
				received = append(received, string(token))
				_, _ = w.Write(token)
			})
			mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
			mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			})
			server := httptest.NewUnstartedServer(mux)
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				connections.Add(map[http.ConnState]int64{http.StateNew: 1, http.StateClosed: -1}[state])
			}
			if server.EnableHTTP2 = c.http2; c.http2 {
				server.StartTLS()
			} else {
				server.Start()
			}
			defer server.Close()
			require.NoError(t, drivertest.Check(t.Context(), drivertest.Config{
				Driver: httpdriver.New(), Settings: map[string]string{"base_url": server.URL, "insecure": "true"},
				Op: `{method: POST, uri: /echo, body: "{token}"}`, Echoes: true,
				SlowOp: "{uri: " + c.slow + "}", FailingOp: "{uri: /missing}",
				Unreachable: map[string]string{"base_url": "http://" + optest.DownServer(t)},
				Connections: func() (int, error) { return int(connections.Load()), nil },
				Received: func() ([]string, error) {
					mu.Lock()
					defer mu.Unlock()
					return slices.Clone(received), nil
				},
			}))
		})
	}
}
