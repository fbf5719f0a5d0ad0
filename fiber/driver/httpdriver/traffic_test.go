package httpdriver_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

func TestTrafficIsCountedOnFailuresToo(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "no")
	}))
	defer server.Close()
	s := optest.Open(t, httpdriver.New(), optest.Op(t, `uri: /, headers: {Host: h, User-Agent: u}`, "base_url="+server.URL))
	for _, connections := range []uint64{1, 0} {
		reply, err := s.Do(t.Context(), 0, nil)
		_ = optest.Failure(t, err, "HttpStatus404")
		assert.EqualValues(t, len("GET / HTTP/1.1\r\nHost: h\r\nUser-Agent: u\r\n\r\n"), reply.Traffic.Sent)
		assert.EqualValues(t, len("HTTP/1.1 404 Not Found\r\nContent-Length: 2\r\n\r\nno"), reply.Traffic.Received)
		assert.Equal(t, connections, reply.Traffic.Connections)
		assert.Equal(t, connections > 0, reply.Traffic.Connecting > 0)
		assert.Greater(t, reply.Traffic.FirstByte, reply.Traffic.Connecting)
	}
}

func TestASilentHTTP2ConnectionIsDropped(t *testing.T) {
	var first sync.Once
	var silent string
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if first.Do(func() { silent = r.RemoteAddr }); r.RemoteAddr == silent && r.URL.Path != "/warm" {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, r.Proto)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	settings := []string{"base_url=" + server.URL, "insecure=true", "timeout=5s"}
	s := optest.Open(t, httpdriver.New(), optest.Op(t, `uri: /warm`, settings...),
		optest.Op(t, `uri: /, request_timeout_ms: 50`, settings...), optest.Op(t, `uri: /`, settings...))
	_, err := s.Do(t.Context(), 0, nil)
	require.NoError(t, err)
	_, err = s.Do(t.Context(), 1, nil)
	_ = optest.Failure(t, err, "Timeout")
	reply, err := s.Do(t.Context(), 2, nil)
	require.NoError(t, err)
	assert.Equal(t, "HTTP/2.0", string(reply.Body))
}

func TestRequestsGoThroughTheProxy(t *testing.T) {
	asked := make(chan string, 1)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.RequestURI + " " + r.Header.Get("Proxy-Authorization")
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	target := strings.TrimPrefix(echoServer(t), "http://")
	for scheme, want := range map[string]string{"http://": "GET http://" + target + "/a", "https://": "CONNECT " + target} {
		op := optest.Op(t, `uri: /a`, "base_url="+scheme+target, "proxy=http://u:p@"+proxy.Listener.Addr().String())
		_, err := optest.Do(t, httpdriver.New(), op, nil)
		require.ErrorContains(t, err, "Forbidden")
		assert.Equal(t, want+" Basic dTpw", <-asked)
	}
}

func TestATunnelIsKeptAndHidesTheProxysPassword(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "hello"+r.Header.Get("Proxy-Authorization"))
	}))
	t.Cleanup(server.Close)
	var tunnels atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		far, err := net.Dial("tcp", server.Listener.Addr().String())
		if !assert.NoError(t, err) {
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		_, _ = io.Copy(near, far)
		_ = near.Close()
	}))
	t.Cleanup(proxy.Close)
	s := optest.Open(t, httpdriver.New(), optest.Op(t, `uri: /`, "base_url="+server.URL, "insecure=true", "proxy=http://u:p@"+proxy.Listener.Addr().String()))
	for _, connections := range []int{1, 0} {
		reply, err := s.Do(t.Context(), 0, nil)
		require.NoError(t, err)
		assert.Equal(t, "hello", string(reply.Body))
		assert.EqualValues(t, connections, reply.Traffic.Connections)
	}
	assert.EqualValues(t, 1, tunnels.Load())
}
