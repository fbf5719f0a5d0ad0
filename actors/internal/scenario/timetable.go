package scenario

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/fiber/report"
)

// Timetable places the phases of a sharded run in time. It goes by their schedules alone, and never by how long one took, so
// every shard works out the same one.
type Timetable struct {
	// Gap is the time between two phases, in which the last replies come and the next sessions open.
	Gap time.Duration
	// Limit, if set, is how long a phase may run beyond its schedule, where the file puts no end to it.
	Limit time.Duration
	// Unanchored says that the shards have no start time in common.
	Unanchored bool

	mu sync.Mutex
}

// mark is a place in the timetable, which follows some phases. Its times count from the start time.
type mark struct {
	// next is when a phase may start, and quiet when no shard can still be sending the ops of those before it.
	next, quiet time.Duration
	// endless and restless name a phase for which next or quiet cannot be known.
	endless, restless string
	// started says that a phase has had to wait for the start time, and prepared that a 'once' phase has run before it.
	started, prepared bool
}

func (m mark) join(o mark) mark {
	return mark{
		max(m.next, o.next), max(m.quiet, o.quiet), cmp.Or(m.endless, o.endless), cmp.Or(m.restless, o.restless),
		m.started || o.started, m.prepared || o.prepared,
	}
}

// Slot is a phase's place in the timetable.
type Slot struct {
	Sharing report.Sharing
	// Early says that it runs at once, before the start time. Otherwise it begins Start after that time.
	Early bool
	Start time.Duration
	// Prepared says that it is the first to count on 'once' phases having ended by the start time.
	Prepared bool
}

// enterTimetable gives a new level beneath l the place at which it begins.
func (l *Level) enterTimetable(child *Level) {
	if t := l.walk.Timetable; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		if child.begins = l.reached; l.node != nil && l.node.Parallel {
			child.begins = l.begins
		}
		child.reached = child.begins
	}
}

// Place gives the level's phase its slot, or says why the shards could not agree on one. It may set the phase's timeout.
func (l *Level) Place(p *load.Phase) (Slot, error) {
	t, from := l.walk.Timetable, l.begins
	slot := Slot{Sharing: sharingOf(p), Start: from.next}
	once, each := slot.Sharing == report.Once, slot.Sharing == report.EveryShard
	slot.Early = !from.started && !l.hasCompany() && (once || each && !from.prepared && p.Schedule.Duration == 0)
	to := mark{started: !slot.Early, prepared: once && slot.Early}
	if !slot.Early {
		blocker, advice := from.endless, "give that a 'duration', or 'once: true' if it only prepares, or set --phase-limit to the time that it may take"
		if once {
			blocker, slot.Start = cmp.Or(blocker, from.restless), max(from.next, from.quiet)
			advice = "set --phase-limit to the time that it may take"
		}
		if blocker != "" {
			return slot, l.refuse("a shard cannot tell when the others have finished phase '%s', which comes before it; "+
				"%s, or run them one job after another with --phase", blocker, advice)
		}
		if t.Unanchored && (from.started || from.prepared) {
			return slot, l.refuse("it follows another phase, so the shards need a start time (--start-at) to keep in step")
		}
		length, limit := lengthOf(p)
		if limit < 0 && t.Limit > 0 && !each && !l.endless {
			p.Schedule.Timeout = max(length, 0) + t.Limit
			length, limit = lengthOf(p)
		}
		if each { // No other shard waits for it, so the gap is time enough.
			length, limit = max(length, 0), 0
		} else if once && p.Schedule.Duration == 0 && p.Schedule.Timeout == 0 { // A rate does not say how long an index takes to build.
			length = -1
		}
		slot.Prepared = from.prepared && !from.started
		if to.next, to.quiet = slot.Start+max(length, 0)+t.Gap, slot.Start+limit; length < 0 {
			to.endless = p.Plan.Name
		} else if limit < 0 {
			to.restless = p.Plan.Name
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; l != nil; l = l.parent {
		if l.reached = l.reached.join(to); l.Daemon { // Nothing waits for a daemon.
			break
		}
	}
	return slot, nil
}

func sharingOf(p *load.Phase) report.Sharing {
	switch {
	case p.Plan.Once:
		return report.Once
	case slices.ContainsFunc(p.Ops, (*ops.Program).SharesReply):
		return report.EveryShard
	default:
		return report.SharedOut
	}
}

// hasCompany reports whether the level is meant to run beside others.
func (l *Level) hasCompany() bool {
	return l != nil && (l.Daemon || l.node != nil && l.node.Parallel || l.parent.hasCompany())
}

// lengthOf gives the time for which a phase is scheduled, and that after which it can have no op in flight. Each is
// negative if nothing sets it.
func lengthOf(p *load.Phase) (length, limit time.Duration) {
	s := p.Schedule
	length, limit = -1, -1
	shorten := func(d *time.Duration, to time.Duration) {
		if to >= 0 && to < pace.Never && (*d < 0 || to < *d) {
			*d = to
		}
	}
	if s.Counted || s.Duration == 0 && s.Ops <= uint64(len(p.Plan.Stanza)) {
		shorten(&length, pace.New(s).Due(s.Ops))
	}
	if s.Duration > 0 && (s.Fewest == 0 || s.Rates() != nil) {
		shorten(&length, s.Warmup+s.Duration)
		if s.Fewest == 0 && (!meter.Pauses(p.Plan) || p.Plan.Grace.Template != nil) { // The default grace waits for pauses.
			limit = s.Warmup + s.Duration + s.Grace
		}
	}
	if s.Timeout > 0 {
		if s.Duration == 0 { // A phase that falls behind its rate may use all of it.
			length = -1
		}
		shorten(&length, s.Timeout)
		shorten(&limit, s.Timeout+s.Grace)
	}
	return length, limit
}

func (l *Level) refuse(format string, args ...any) error {
	what := "the workload"
	for l.node == nil {
		l = l.parent
	}
	if l.Phase != nil {
		what = "phase '" + l.Phase.Name + "'"
	} else if l.node != l.walk.Workload.Root {
		what = "'" + l.node.Name + "'"
	}
	return l.walk.Workload.Errorf(l.node.Offset, "%s cannot run in shards: "+format, append([]any{what}, args...)...)
}
