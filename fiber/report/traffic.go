package report

import "strings"

// Traffic is what ops cost on the network, over all their attempts. It is zero if their driver does not measure it.
type Traffic struct {
	// Sent and Received are in bytes.
	Sent     uint64 `json:"bytes_sent"`
	Received uint64 `json:"bytes_received"`
	// Connections is how many were opened, and ConnectSeconds the time that this took in all.
	Connections    uint64  `json:"connections"`
	ConnectSeconds float64 `json:"connect_seconds"`
	// Replies is the attempts that got a first byte, and FirstByteSeconds the time that they waited for it in all.
	Replies          uint64  `json:"replies"`
	FirstByteSeconds float64 `json:"first_byte_seconds"`
}

// describe gives the totals, and the mean of each time.
func (t Traffic) describe() string {
	parts := []string{
		abbreviated(float64(t.Sent)) + "B sent", abbreviated(float64(t.Received)) + "B received", plural(t.Connections, "new connection"),
	}
	if t.Connections > 0 {
		parts = append(parts, "mean connect "+duration(1000*t.ConnectSeconds/float64(t.Connections)))
	}
	if t.Replies > 0 {
		parts = append(parts, "mean first byte "+duration(1000*t.FirstByteSeconds/float64(t.Replies)))
	}
	return strings.Join(parts, ", ")
}
