package report

import (
	"fmt"
	"time"
)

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

// Merged says what a report was merged from.
type Merged struct {
	Shards int `json:"shards"`
	// Latest is the index of the shard that began latest, and LateSeconds how long after the start time that was.
	Latest      int     `json:"latest"`
	LateSeconds float64 `json:"late_seconds"`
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

// shardNote says which share of a run the report is of, or is empty for a run that was not cut into shards.
func (r *Report) shardNote() string {
	switch {
	case r.Shard != nil:
		return fmt.Sprintf("this is shard %d/%d; 'pdrun report merge' judges the thresholds on all the parts", r.Shard.Index, r.Shard.Count)
	case r.Merged != nil:
		return "merged from " + plural(uint64(max(r.Merged.Shards, 0)), "part")
	}
	return ""
}

// lateness is empty unless a shard began later than a timer and a busy machine account for.
func (r *Report) lateness() string {
	const least = 0.05
	var shard int
	var seconds float64
	switch {
	case r.Shard != nil:
		shard, seconds = r.Shard.Index, r.Shard.LateSeconds
	case r.Merged != nil:
		shard, seconds = r.Merged.Latest, r.Merged.LateSeconds
	}
	if seconds < least {
		return ""
	}
	return fmt.Sprintf("shard %d started %s late", shard, duration(1000*seconds))
}
