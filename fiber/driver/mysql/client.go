package mysql

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
)

// minReadLimit keeps a small max_body from refusing an error message or the names of the columns.
const minReadLimit = 1 << 20

// libraryConn has the calls of the library that take no context. The others cost two messages to a goroutine each.
type libraryConn interface {
	sqldriver.Conn
	Exec(sql string, args []sqldriver.Value) (sqldriver.Result, error)
	Query(sql string, args []sqldriver.Value) (sqldriver.Rows, error)
	IsValid() bool
}

// socket lies beneath the library, which limits no reply and hides why a read failed.
type socket struct {
	net.Conn
	// room is how much more may be read, and err is why a read or a write failed.
	room int64
	err  error
	// late, if set, is called once when the deadline passes, and reports whether it has set a new one.
	late func() bool
}

func (s *socket) Read(p []byte) (int, error) {
	if s.room <= 0 {
		s.err = fail.ErrTooLarge
		return 0, s.err
	}
	n, err := s.Conn.Read(p)
	if late := s.late; err != nil && late != nil && n == 0 && os.IsTimeout(err) {
		if s.late = nil; late() {
			n, err = s.Conn.Read(p)
		}
	}
	if s.room -= int64(n); err != nil {
		s.err = err
	}
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	if err != nil {
		s.err = err
	}
	return n, err
}

// lastError keeps what the library only logs: why it calls a connection invalid, such as an alert of TLS.
type lastError struct{ err atomic.Pointer[error] }

func (l *lastError) Print(parts ...any) {
	for _, part := range parts {
		if err, ok := part.(error); ok {
			l.err.Store(&err)
		}
	}
}

// client is an open connection.
type client struct {
	libraryConn
	socket *socket
	log    lastError
	// id is the connection's number on the server, which has the host name and port in server.
	id     int64
	server string
}

func dial(ctx context.Context, config *mysql.Config, deadline time.Time) (*client, error) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	c, config := &client{}, config.Clone()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		c.socket = &socket{Conn: sqlop.WrapSocket(conn), room: minReadLimit}
		return c.socket, nil
	}
	config.Logger = &c.log
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, c.explain(err)
	}
	var ok bool
	if c.libraryConn, ok = conn.(libraryConn); !ok {
		return nil, errors.Join(errors.New("this version of go-sql-driver/mysql lacks a call that pdrun needs"), conn.Close())
	}
	_ = c.socket.SetDeadline(deadline) // If it cannot be set, the next write fails too.
	var watcher sqlop.Watcher
	watcher.Watch(ctx, c.socket)
	defer watcher.Release()
	if err := c.identify(); err != nil {
		_ = c.Close() // The first error says more.
		return nil, err
	}
	return c, nil
}

// explain gives the cause of an error that the server did not send.
func (c *client) explain(err error) error {
	switch logged := c.log.err.Load(); {
	case errorNumber(err) != 0:
		return err
	case c.socket != nil && c.socket.err != nil:
		return c.socket.err
	case logged != nil && errors.Is(err, mysql.ErrInvalidConn):
		return *logged
	default:
		return err
	}
}

func (c *client) identify() error {
	rows, err := c.Query("SELECT CONNECTION_ID(), @@hostname, @@port", nil)
	if err != nil {
		return err
	}
	row, err := firstRow(rows, 3)
	if err != nil {
		return err
	}
	c.id, _ = row[0].(int64) // No connection has the number 0.
	c.server = fmt.Sprint(row[1:])
	return rows.Close()
}

func firstRow(rows sqldriver.Rows, width int) ([]sqldriver.Value, error) {
	if len(rows.Columns()) != width {
		return nil, mysql.ErrMalformPkt
	}
	row := make([]sqldriver.Value, width)
	return row, rows.Next(row)
}

// kill ends the client's QUERY or its CONNECTION, through another connection. It reports whether the server took that.
func (c *client) kill(config *mysql.Config, what string, deadline time.Time) bool {
	other, err := dial(context.Background(), config, deadline)
	if err != nil {
		return false
	}
	defer other.Close()
	// On another server behind a balancer, the number is a stranger's.
	if other.server != c.server {
		return false
	}
	_, err = other.Exec(fmt.Sprint("KILL ", what, " ", c.id), nil)
	return err == nil
}
