package meter

import (
	"cmp"
	"time"

	"github.com/pdrun/pdrun/actors/internal/pace"
)

// target follows the area under the rate. It is read at each tick, since a pacer forgets the rates that it has had.
type target struct {
	// at is the time after the warm-up of the last reading, and area what the pacer gave then.
	at   time.Duration
	area float64
	// unpaced says that there was no rate at the last reading, and so no area to go on from.
	unpaced bool
}

// readTarget adds to the open interval the ops that were meant for the time since the last reading. None are meant for the
// time by which a phase overruns its duration.
func (m *Meter) readTarget(elapsed time.Duration) {
	s, last := m.spec.Schedule, m.target
	now := min(elapsed, cmp.Or(s.Duration, elapsed))
	rate := m.pacer.Rate(s.Warmup + now)
	if now <= last.at {
		m.target.unpaced = rate == pace.Unpaced
		return
	}
	if last.at == 0 {
		last.area = float64(m.pacer.WarmupOps())
	}
	m.target = target{at: now, area: m.pacer.Area(s.Warmup + now), unpaced: rate == pace.Unpaced}
	switch seconds := (now - last.at).Seconds(); {
	case m.target.unpaced:
	case last.unpaced:
		m.timeline.aim(m.ownPart(rate*seconds), seconds)
	default:
		m.timeline.aim(m.ownPart(max(m.target.area-last.area, 0)), seconds)
	}
}
