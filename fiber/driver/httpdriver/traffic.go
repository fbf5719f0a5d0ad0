package httpdriver

import (
	"net"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
)

// traffic measures a fiber's attempt. The bytes are counted by net/http's goroutines, and the rest by the fiber.
type traffic struct {
	sent, received atomic.Int64
	started        time.Time
	attempt        driver.Traffic
}

func (t *traffic) start() { t.started, t.attempt = time.Now(), driver.Traffic{} }

func (t *traffic) take() driver.Traffic {
	t.attempt.Sent, t.attempt.Received = uint64(max(t.sent.Swap(0), 0)), uint64(max(t.received.Swap(0), 0))
	return t.attempt
}

// countedConn lies beneath TLS, so it counts what crosses the network.
type countedConn struct {
	net.Conn
	traffic *traffic
}

func (c countedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.traffic.received.Add(int64(n))
	return n, err
}

// Write counts first, since the reply may end the attempt before the write returns.
func (c countedConn) Write(p []byte) (int, error) {
	c.traffic.sent.Add(int64(len(p)))
	n, err := c.Conn.Write(p)
	if n < len(p) {
		c.traffic.sent.Add(int64(n - len(p)))
	}
	return n, err
}
