package plan

import "time"

// The wires that the condition of a poll may read, besides those of a reply.
const (
	PollCount         = "poll_count"
	PollElapsedMillis = "poll_elapsed_ms"
)

// PollTimeoutName is the name of the error of a poll that runs out of time.
const PollTimeoutName = "PollTimeout"

// Poll has an op repeated until a condition holds of its reply. Until is empty for an op that is sent once.
type Poll struct {
	Until Text
	// Interval is the pause after each reply, and Timeout the time after which no more polls start.
	Interval, Timeout time.Duration
}
