package httpdriver

import (
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/pdrun/pdrun/fiber/driver/internal/nowait"
)

// errStale says that a request was not sent, as its connection had ended or held something that nobody asked for.
var errStale = errors.New("the connection was closed while it was idle")

// socket lies beneath TLS, and can hold a request back until its reply is read. The read that Go would make in vain just
// after the write then comes just before it, where it tells at no further cost whether the server has closed the connection.
type socket struct {
	countedConn
	raw syscall.RawConn
	// holding makes Write keep its bytes in held. The next Read sends them if the connection is quiet, and ends this.
	holding bool
	held    []byte
	// probing makes that Read send nothing, and only say whether the connection is quiet.
	probing bool

	// step is the method advance, bound once. The fields after it are its arguments and results.
	step func(fd uintptr) bool
	into []byte
	n    int
	err  error
}

func newSocket(conn countedConn) (_ *socket, err error) {
	s := &socket{countedConn: conn}
	s.step = s.advance
	s.raw, err = conn.Conn.(syscall.Conn).SyscallConn()
	return s, err
}

func (s *socket) hold(probing bool) { s.holding, s.probing, s.held = true, probing, s.held[:0] }

func (s *socket) Write(p []byte) (int, error) {
	if !s.holding {
		return s.countedConn.Write(p)
	}
	s.held = append(s.held, p...)
	return len(p), nil
}

// Read gives os.ErrDeadlineExceeded, which leaves TLS usable, if a probe finds the connection quiet.
func (s *socket) Read(p []byte) (int, error) {
	if !s.holding {
		return s.countedConn.Read(p)
	}
	s.into, s.n, s.err = p, 0, nil
	if err := s.raw.Read(s.step); err != nil {
		return 0, err
	}
	s.traffic.received.Add(int64(s.n))
	return s.n, s.err
}

// advance reports whether the read is over. If not, it is called again once there is something to read.
func (s *socket) advance(fd uintptr) bool {
	n, errno := nowait.Read(fd, s.into)
	quiet := errno == syscall.EAGAIN
	switch {
	case s.holding && (!quiet || s.probing && len(s.held) > 0): // TLS may have had something to answer.
		s.err = errStale
	case s.holding && s.probing:
		s.holding, s.err = false, os.ErrDeadlineExceeded
	case s.holding:
		s.holding, s.err = false, s.release(fd)
		return s.err != nil
	case quiet:
		return false
	case errno != 0:
		s.err = os.NewSyscallError("read", errno)
	case n == 0:
		s.err = io.EOF
	default:
		s.n = n
	}
	return true
}

func (s *socket) release(fd uintptr) (err error) {
	n := nowait.Write(fd, s.held)
	s.traffic.sent.Add(int64(n))
	if n < len(s.held) {
		_, err = s.countedConn.Write(s.held[n:])
	}
	return err
}
