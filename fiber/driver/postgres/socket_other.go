//go:build !linux

package postgres

import "net"

func wrapSocket(conn net.Conn) net.Conn { return conn }

// ask writes a request whose reply is read next.
func ask(conn net.Conn, request []byte) error {
	_, err := conn.Write(request)
	return err
}
