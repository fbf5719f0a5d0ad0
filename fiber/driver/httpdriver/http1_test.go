package httpdriver_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/fiber/driver/internal/optest"
)

const okReply = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"

// rawServer calls answer after each blank line, and closes the connection if it says false. It counts its connections.
func rawServer(t *testing.T, answer func(conn net.Conn) bool) (base string, connections *atomic.Int32) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	connections = new(atomic.Int32)
	var running sync.WaitGroup
	running.Go(func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			connections.Add(1)
			running.Go(func() {
				defer conn.Close()
				for r := bufio.NewReader(conn); ; {
					if line, err := r.ReadSlice('\n'); err != nil || len(line) == 2 && !answer(conn) {
						return
					}
				}
			})
		}
	})
	t.Cleanup(func() { _ = l.Close(); running.Wait() })
	return "base_url=http://" + l.Addr().String(), connections
}

func needsOwnedConnections(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("net/http runs the connections on this system")
	}
}

func TestEachFramingOfAReply(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	for name, c := range map[string]struct {
		reply, body, failure string
		closes, kept         bool
	}{
		"1xx":            {reply: "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: a\r\n\r\n" + okReply, body: "ok", kept: true},
		"chunks":         {reply: ok + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\nT: 1\r\n\r\n", body: "ab", kept: true},
		"no content":     {reply: "HTTP/1.1 204 None\r\nContent-Length: 7\r\n\r\n", kept: true},
		"until close":    {reply: ok + "\r\nabc", body: "abc", closes: true},
		"HTTP/1.0":       {reply: "HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\na", body: "a"},
		"one too many":   {reply: okReply + "HTTP/1.1 500 Extra\r\n\r\n", body: "ok"},
		"switch":         {reply: "HTTP/1.1 101 Switch\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n", failure: "HttpStatus101"},
		"short body":     {reply: ok + "Content-Length: 3\r\n\r\nok", failure: "BodyReadError", closes: true},
		"bad chunk":      {reply: ok + "Transfer-Encoding: chunked\r\n\r\nzz\r\n", failure: "BodyReadError"},
		"two lengths":    {reply: ok + "Content-Length: 2\r\nContent-Length: 1\r\n\r\nok", failure: "RequestError"},
		"signed length":  {reply: ok + "Content-Length: +2\r\n\r\nok", failure: "RequestError"},
		"not HTTP":       {reply: "SSH-2.0\r\n", failure: "RequestError"},
		"nothing":        {failure: "RequestError", closes: true},
		"endless header": {reply: ok + "A: " + strings.Repeat("a", 11<<20), failure: "RequestError"},
	} {
		t.Run(name, func(t *testing.T) {
			var arrived atomic.Int32
			base, connections := rawServer(t, func(conn net.Conn) bool {
				if arrived.Add(1) != 2 {
					_, _ = io.WriteString(conn, okReply)
					return true
				}
				_, _ = io.WriteString(conn, c.reply)
				return !c.closes
			})
			if name == "one too many" {
				needsOwnedConnections(t)
			}
			s := optest.Open(t, httpdriver.New(), optest.Op(t, "uri: /", base))
			for _, want := range []struct{ body, failure string }{{body: "ok"}, {c.body, c.failure}, {body: "ok"}} {
				if reply, err := s.Do(t.Context(), 0, nil); want.failure != "" {
					_ = optest.Failure(t, err, want.failure)
				} else {
					require.NoError(t, err)
					assert.Equal(t, want.body, string(reply.Body))
				}
			}
			assert.EqualValues(t, 3, arrived.Load())
			assert.Equal(t, c.kept, connections.Load() == 1)
		})
	}
}

// TestHeadsReadAsNetHTTPReadsThem changes a line at a time, so that most heads are much like the one before.
func TestHeadsReadAsNetHTTPReadsThem(t *testing.T) {
	choices := [][]string{
		{"HTTP/1.1 200 OK\r\n", "HTTP/1.1 201 Made\r\n"},
		{"Date: a\r\n", "Date:  bb \t\r\n", "Date:\r\n", "date: c\r\n", "Date: \x01\r\n", "Date: a\rb\r\n", "Date: d\n", "Date: e\r\n f\r\n"},
		{"Date: z\r\n", "Date: y\r\n", "Pragma: no-cache\r\n", "Pragma: x\r\n", "Connection: keep-alive\r\n", "Connection: close\r\n", ""},
		{"Content-Length: 2\r\n\r\nab", "Content-Length: 03 \r\n\r\nabc", "Content-Length: 0\r\n\r\n", "Content-Length: -1\r\n\r\n"},
	}
	replies := make(chan string, 1)
	base, _ := rawServer(t, func(conn net.Conn) bool { _, err := io.WriteString(conn, <-replies); return err == nil })
	s := optest.Open(t, httpdriver.New(), optest.Op(t, "uri: /", base))
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{choices[0][0], choices[1][0], choices[2][0], choices[3][0]}
	for range 600 {
		i := random.IntN(len(lines))
		lines[i] = choices[i][random.IntN(len(choices[i]))]
		text := strings.Join(lines, "")
		replies <- text
		got, err := s.Do(t.Context(), 0, nil)
		want, wantErr := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), nil)
		if require.Equal(t, wantErr == nil, err == nil, "%q: %v", text, err); err == nil {
			body, _ := io.ReadAll(want.Body)
			require.NoError(t, want.Body.Close())
			require.Equal(t, []any{want.StatusCode, want.Header, string(body)}, []any{got.Status, http.Header(got.Header), string(got.Body)}, "%q", text)
		}
	}
}

func TestLaterRequestsAreSentAsAFirstOneIs(t *testing.T) {
	base := "base_url=" + strings.Replace(echoServer(t), "//", "//u:p@", 1) + "/api"
	for _, uri := range []string{"/a/{v}?q={v}", "{v}", "b{v!}", "?{v!}"} {
		op := optest.Op(t, `method: DELETE, headers: {A: b, Host: h}, uri: "`+uri+`"`, base)
		s := optest.Open(t, httpdriver.New(), op)
		for _, v := range []string{"a", "b c", "é/[x]", "x#y", "x?", "%", "%2f", "..", "", "*", "a\r\nB: c", "'(!)'", "a"} {
			want, wantErr := optest.Do(t, httpdriver.New(), op, v)
			got, err := s.Do(t.Context(), 0, optest.Args(t, op, v))
			assert.Equal(t, fmt.Sprint(want, wantErr), fmt.Sprint(string(got.Body), err), "%s with %q", uri, v)
		}
	}
}

func TestAConnectionClosedWhileIdleCostsNoOp(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		var arrived atomic.Int32
		server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrived.Add(1)
			n, _ := io.Copy(io.Discard, r.Body)
			fmt.Fprint(w, n)
		}))
		t.Cleanup(server.Close)
		for _, size := range []int{0, 10, 100_000} {
			op := optest.Op(t, "uri: /", "base_url="+server.URL, "insecure=true")
			if size > 0 {
				op = optest.Op(t, "uri: /, method: POST, body: "+strings.Repeat("x", size), "base_url="+server.URL, "insecure=true")
			}
			s := optest.Open(t, httpdriver.New(), op)
			for _, connections := range []int{1, 0, 1, 0} {
				reply, err := s.Do(t.Context(), 0, nil)
				require.NoError(t, err)
				assert.Equal(t, fmt.Sprint(size), string(reply.Body))
				if assert.EqualValues(t, connections, reply.Traffic.Connections); connections == 0 {
					server.CloseClientConnections()
					time.Sleep(20 * time.Millisecond) // The user thinks.
				}
			}
			assert.EqualValues(t, 4, arrived.Swap(0))
		}
	}
}

func TestAnEarlyReplyEndsALargeUpload(t *testing.T) {
	base, _ := rawServer(t, func(conn net.Conn) bool {
		_, _ = io.WriteString(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-t.Context().Done()
		return false
	})
	op := optest.Op(t, `uri: /, method: POST, content_type: text/plain, body: "{v}"`, base)
	s := optest.Open(t, httpdriver.New(), op)
	for range 2 {
		_, err := s.Do(t.Context(), 0, optest.Args(t, op, strings.Repeat("x", 8<<20)))
		_ = optest.Failure(t, err, "HttpStatus413")
	}
}

func TestAContextThatEndsBetweenOpsLeavesTheConnection(t *testing.T) {
	base, connections := rawServer(t, func(conn net.Conn) bool { _, err := io.WriteString(conn, okReply); return err == nil })
	s := optest.Open(t, httpdriver.New(), optest.Op(t, "uri: /", base))
	for range 50 {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := s.Do(ctx, 0, nil)
		cancel()
		require.NoError(t, err)
	}
	assert.EqualValues(t, 1, connections.Load())
}

func TestAPlainGETAllocatesNothing(t *testing.T) {
	needsOwnedConnections(t)
	reply := []byte(okReply)
	base, _ := rawServer(t, func(conn net.Conn) bool { _, err := conn.Write(reply); return err == nil })
	op := optest.Op(t, `uri: "/users/{v}", headers: {Accept: text/plain}`, base)
	s, args := optest.Open(t, httpdriver.New(), op), optest.Args(t, op, 12345)
	assert.Zero(t, testing.AllocsPerRun(200, func() {
		if _, err := s.Do(t.Context(), 0, args); err != nil {
			t.Error(err)
		}
	}))
}
