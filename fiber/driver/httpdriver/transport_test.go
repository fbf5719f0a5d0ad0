package httpdriver_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/net/http2"

	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func TestDroppedRequestIsNotSentAgain(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		var arrived atomic.Int32
		server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/hop":
				http.Redirect(w, r, "/drop", http.StatusFound)
			case "/drop":
				arrived.Add(1)
				panic(http.ErrAbortHandler)
			}
		}))
		t.Cleanup(server.Close)
		settings := []string{"base_url=" + server.URL, "insecure=true"}
		for _, fields := range []string{
			"uri: /drop", "uri: /drop, method: HEAD", "uri: /hop", "uri: /drop, method: POST, body: x",
			"uri: /drop, method: POST, body: x, headers: {Idempotency-Key: k}",
		} {
			s := optest.Open(t, httpdriver.New(), optest.Op(t, "uri: /", settings...), optest.Op(t, fields, settings...))
			_, err := s.Do(t.Context(), 0, nil)
			require.NoError(t, err)
			_, err = s.Do(t.Context(), 1, nil)
			assert.EqualValues(t, 1, arrived.Swap(0), fields)
			assert.True(t, optest.Failure(t, err, "RequestError").Retryable, fields)
			_, err = s.Do(t.Context(), 0, nil)
			require.NoError(t, err)
		}
	}
}

// TestClosedConnectionIsReplaced has each connection end in good order, which must cost no op.
func TestClosedConnectionIsReplaced(t *testing.T) {
	for _, h2 := range []bool{false, true} {
		var arrived atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrived.Add(1)
			if r.URL.Path == "/last" {
				w.Header().Set("Connection", "close") // Over HTTP/2 this sends GOAWAY.
			}
			_, _ = io.Copy(w, r.Body)
		}))
		server.EnableHTTP2 = h2
		server.StartTLS()
		t.Cleanup(server.Close)
		op := func(fields string) *workload.Op {
			return optest.Op(t, "method: POST, body: x, "+fields, "base_url="+server.URL, "insecure=true")
		}
		s := optest.Open(t, httpdriver.New(), op("uri: /"), op("uri: /last"), op("uri: /, headers: {Connection: close}"))
		for i := range 12 {
			reply, err := s.Do(t.Context(), i%3, nil)
			require.NoError(t, err)
			assert.Equal(t, "x", string(reply.Body))
		}
		assert.EqualValues(t, 12, arrived.Load())
	}
}

// frameServer speaks HTTP/2 without TLS. It meets its first few requests with refuse, and the rest with a 200.
func frameServer(t *testing.T, refusals int32, refuse func(f *http2.Framer, stream uint32) error) (url string, arrived *atomic.Int32) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	arrived = new(atomic.Int32)
	serve := func(conn net.Conn) {
		defer conn.Close()
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		f := http2.NewFramer(conn, conn)
		_ = f.WriteSettings()
		for frame, err := f.ReadFrame(); err == nil; frame, err = f.ReadFrame() {
			const status200 = 0x88 // in HPACK's static table
			switch h := frame.Header(); {
			case h.Type != http2.FrameHeaders:
			case arrived.Add(1) <= refusals:
				_ = refuse(f, h.StreamID)
			default:
				_ = f.WriteHeaders(http2.HeadersFrameParam{StreamID: h.StreamID, BlockFragment: []byte{status200}, EndStream: true, EndHeaders: true})
			}
		}
	}
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			running.Go(func() { serve(conn) })
		}
	})
	t.Cleanup(func() { _ = l.Close(); running.Wait() })
	return "http://" + l.Addr().String(), arrived
}

func TestHTTP2SendsAgainOnlyWhatTheServerDidNotTake(t *testing.T) {
	reset := func(code http2.ErrCode) func(*http2.Framer, uint32) error {
		return func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, code) }
	}
	goAway := func(f *http2.Framer, _ uint32) error { return f.WriteGoAway(0, http2.ErrCodeNo, nil) }
	for name, c := range map[string]struct {
		refuse func(*http2.Framer, uint32) error
		again  bool
	}{
		"going away": {goAway, true}, "refused": {reset(http2.ErrCodeRefusedStream), true},
		"internal error": {reset(http2.ErrCodeInternal), false}, "protocol error": {reset(http2.ErrCodeProtocol), false},
	} {
		t.Run(name, func(t *testing.T) {
			url, arrived := frameServer(t, 1, c.refuse)
			s := optest.Open(t, httpdriver.New(), optest.Op(t, "method: POST, body: x, uri: "+url, "h2c=true"))
			if _, err := s.Do(t.Context(), 0, nil); !c.again {
				_ = optest.Failure(t, err, "RequestError")
				assert.EqualValues(t, 1, arrived.Load())
				_, err = s.Do(t.Context(), 0, nil)
				require.NoError(t, err)
			} else {
				require.NoError(t, err)
			}
			assert.EqualValues(t, 2, arrived.Load())
		})
	}
}

func TestCloseAfterCancelLeavesNoConnection(t *testing.T) {
	cancels := make(chan context.CancelFunc, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		(<-cancels)()
		<-r.Context().Done()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	before, op := goleak.IgnoreCurrent(), optest.Op(t, "uri: "+server.URL, "insecure=true")
	for range 10 {
		ctx, cancel := context.WithCancel(t.Context())
		cancels <- cancel
		s := optest.Open(t, httpdriver.New(), op)
		_, err := s.Do(ctx, 0, nil)
		require.NoError(t, s.Close())
		require.ErrorIs(t, err, context.Canceled)
	}
	goleak.VerifyNone(t, before)
}

func TestUnsentOpIsNoAcceptedTimeout(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	op := optest.Op(t, "request_timeout_ms: 30, on_timeout: accept, uri: https://"+silent.Addr().String())
	_, err = optest.Do(t, httpdriver.New(), op, nil)
	_ = optest.Failure(t, err, "Timeout")
}
