package plan

import (
	"math"
	"time"

	"github.com/pdrun/pdrun/kernel/link"
)

// cursors takes the extent of a phase from the cursors that it declares. The first to end ends the phase. A duration
// that the phase gives stands in place of their times.
func (r *renderer) cursors(s *Schedule) {
	if r.handles.Cycles == nil {
		return
	}
	const unlimited = math.MaxUint64
	var most, fewest, millis uint64 = unlimited, unlimited, unlimited
	for _, cursor := range link.Cursors(r.scope.Program()) {
		length, open := r.cursorField(cursor, "most")
		if !open {
			start, _ := r.cursorField(cursor, "cursor.start_ordinal")
			end, _ := r.cursorField(cursor, "cursor.end_ordinal")
			length = end - start
		}
		if allowed, timed := r.cursorField(cursor, "until_millis"); timed {
			least, _ := r.cursorField(cursor, "fewest")
			fewest, millis = min(fewest, least), min(millis, allowed, uint64(maxTime.Milliseconds()))
		}
		most = min(most, length)
	}
	s.Ops, s.Counted = most, most != unlimited
	switch {
	case s.Duration > 0 || fewest >= most:
	case millis == 0:
		s.Ops, s.Counted = fewest, true
	default:
		s.Fewest, s.Duration = fewest, time.Duration(millis)*time.Millisecond //nolint:gosec // It is at most maxTime.
		if s.Rate > 0 && s.RateProfile == nil {                               // The ops that must run are not late for being due after the time.
			needed := min(float64(fewest)/s.Rate*float64(time.Second), float64(maxTime))
			s.Duration = max(s.Duration, time.Duration(needed)-s.Warmup)
		}
	}
	if !s.Counted {
		s.Ops -= s.Start
	}
}

func (r *renderer) cursorField(cursor, field string) (n uint64, exists bool) {
	if _, exists = r.scope.Program().Wire(cursor + "." + field); exists {
		n, _ = whole(r.text(r.scope.Pull(cursor + "." + field)))
	}
	return n, exists
}
