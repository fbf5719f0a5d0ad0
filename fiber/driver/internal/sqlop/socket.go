package sqlop

import (
	"crypto/tls"
	"net"
	"sync"
	"syscall"

	"github.com/pdrun/pdrun/fiber/driver/internal/nowait"
)

// socket saves a system call for each request. Go would try to read the reply at once, find none, and only then wait. So
// a request is held until that read, which sends it and waits first.
type socket struct {
	net.Conn
	raw  syscall.RawConn
	step func(fd uintptr) bool

	// mu is for the goroutine of pgconn's that may still be reading after a slow write.
	mu               sync.Mutex
	holding, reading bool
	held             []byte

	// These belong to the read in progress.
	unsent, into []byte
	got          int
}

// WrapSocket readies a connection for [Ask] and [Hold].
func WrapSocket(conn net.Conn) net.Conn {
	if file, ok := conn.(syscall.Conn); ok && nowait.Supported {
		if raw, err := file.SyscallConn(); err == nil {
			s := &socket{Conn: conn, raw: raw}
			s.step = s.advance
			return s
		}
	}
	return conn
}

// Ask writes a request whose reply is read next.
func Ask(conn net.Conn, request []byte) error {
	beneath := conn
	if secure, ok := conn.(*tls.Conn); ok {
		beneath = secure.NetConn()
	}
	Hold(beneath, true)
	defer Hold(beneath, false)
	_, err := conn.Write(request)
	return err
}

// Hold starts or stops keeping what is written to a connection from [WrapSocket] until it is next read.
func Hold(conn net.Conn, on bool) {
	if s, ok := conn.(*socket); ok {
		s.mu.Lock()
		s.holding = on
		s.mu.Unlock()
	}
}

func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	if len(s.held) > 0 || s.holding && !s.reading {
		s.held = append(s.held, p...)
		s.mu.Unlock()
		return len(p), nil
	}
	s.mu.Unlock()
	return s.Conn.Write(p)
}

func (s *socket) Read(p []byte) (n int, err error) {
	s.mu.Lock()
	request := s.held
	s.held, s.reading = s.held[:0], true
	s.mu.Unlock()
	if len(request) > 0 {
		n, err = s.exchange(request, p)
	}
	if n == 0 && err == nil {
		n, err = s.Conn.Read(p)
	}
	s.mu.Lock()
	s.reading = false
	s.mu.Unlock()
	return n, err
}

// exchange sends a request and reads the start of its reply. It leaves whatever is unusual to the ordinary calls.
func (s *socket) exchange(request, reply []byte) (int, error) {
	s.unsent, s.into, s.got = request, reply, 0
	err := s.raw.Read(s.step)
	if err == nil && len(s.unsent) > 0 {
		_, err = s.Conn.Write(s.unsent)
	}
	return s.got, err
}

// advance reports whether there is no need to wait for the socket to be readable.
func (s *socket) advance(fd uintptr) bool {
	if len(s.unsent) > 0 {
		s.unsent = s.unsent[nowait.Write(fd, s.unsent):]
		return len(s.unsent) > 0
	}
	var errno syscall.Errno
	s.got, errno = nowait.Read(fd, s.into)
	return errno != syscall.EAGAIN
}
