package meter

import (
	"math"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
)

// AddTraffic counts what one attempt of an op cost on the network.
func (s *Shard) AddTraffic(op int, attempt driver.Traffic) {
	more := report.Traffic{
		Sent: attempt.Sent, Received: attempt.Received, Connections: attempt.Connections, ConnectSeconds: max(attempt.Connecting, 0).Seconds(),
	}
	if attempt.FirstByte > 0 {
		more.Replies, more.FirstByteSeconds = 1, attempt.FirstByte.Seconds()
	}
	t := &s.ops[op]
	s.mu.Lock()
	addTraffic(&t.Traffic, more)
	s.mu.Unlock()
}

func addTraffic(t *report.Traffic, more report.Traffic) {
	t.Sent += more.Sent
	t.Received += more.Received
	t.Connections += more.Connections
	t.ConnectSeconds += more.ConnectSeconds
	t.Replies += more.Replies
	t.FirstByteSeconds += more.FirstByteSeconds
}

func invalidTraffic(t report.Traffic) bool {
	return max(t.Connections, t.Replies) > maxCount || !(min(t.ConnectSeconds, t.FirstByteSeconds) >= 0) ||
		math.IsInf(t.ConnectSeconds+t.FirstByteSeconds, 0)
}
