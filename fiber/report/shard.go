package report

import "time"

// Shard says which share of a run a report is of. Such a report is a part: its thresholds are judged once all the parts
// are merged.
type Shard struct {
	// Index counts from 0, and is below Count.
	Index int `json:"index"`
	Count int `json:"count"`
	// StartAt is when all the shards were to begin, and LateSeconds how long after it this one did.
	StartAt     time.Time `json:"start_at,omitzero"`
	LateSeconds float64   `json:"late_seconds"`
	// Identity is a digest of the workload, its params, its files and the phases chosen. No secret's value goes into it.
	Identity string `json:"identity"`
}

// Sharing says how the shards of a run divide a phase.
type Sharing string

// The ways to divide a phase.
const (
	// SharedOut is a phase of which each shard sends a share of the ops.
	SharedOut Sharing = "shared_out"
	// Once is a phase that shard 0 alone runs. The other parts leave it out.
	Once Sharing = "once"
	// EveryShard is a phase that each shard runs in full.
	EveryShard Sharing = "every_shard"
)
