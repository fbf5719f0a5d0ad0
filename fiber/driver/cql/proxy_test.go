package cql_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// proxy stands before the server and sees each request. It drops one that holds "lost!", and hangs up after one that
// holds "cut!".
type proxy struct {
	address string
	mu      sync.Mutex
	tokens  []string
	open    int
}

var markedToken = regexp.MustCompile(`<<(\w+)>>`)

func startProxy(t *testing.T, server string) *proxy {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	p := &proxy{address: l.Addr().String()}
	go func() {
		for client, err := l.Accept(); err == nil; client, err = l.Accept() {
			go p.relay(client, server)
		}
	}()
	return p
}

func (p *proxy) relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	p.count(1)
	defer p.count(-1)
	go func() { _, _ = io.Copy(client, server) }()
	const startup = 1
	for segments := false; ; {
		request, err := readRequest(client, segments)
		if err != nil {
			return
		}
		segments = segments || request[0] == 5 && request[4] == startup
		p.mu.Lock()
		for _, m := range markedToken.FindAllSubmatch(request, -1) {
			p.tokens = append(p.tokens, string(m[1]))
		}
		p.mu.Unlock()
		if bytes.Contains(request, []byte("cut!")) {
			return
		}
		if !bytes.Contains(request, []byte("lost!")) {
			_, _ = server.Write(request)
		}
	}
}

// readRequest takes a frame or, once version 5 of the protocol has started, a segment with its checksums.
func readRequest(r io.Reader, segments bool) ([]byte, error) {
	head := make([]byte, 9)
	if _, err := io.ReadFull(r, head); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(head[5:])
	if segments {
		size = 6 + binary.LittleEndian.Uint32(head)&(1<<17-1) + 4 - 9
	}
	rest := make([]byte, size)
	_, err := io.ReadFull(r, rest)
	return append(head, rest...), err
}

func (p *proxy) count(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open += change
}

func (p *proxy) received() ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.tokens), nil
}

func (p *proxy) connections() (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open, nil
}
