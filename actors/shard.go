package actors

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// DefaultPhaseGap is the [Load.PhaseGap] of a shard that sets none.
const DefaultPhaseGap = 2 * time.Second

// isShard reports whether the run sends one share of the load. A dry run is checked as one, and then shows the whole.
func (l Load) isShard() bool { return l.Shard.Count > 0 && l.DryRun == nil }

func (l Load) timetable() *scenario.Timetable {
	return &scenario.Timetable{Gap: cmp.Or(l.PhaseGap, DefaultPhaseGap), Limit: l.PhaseLimit, Unanchored: l.StartAt.IsZero()}
}

// checkShard refuses a run that its shards could not get right without a coordinator.
func (s *Scope) checkShard(ctx context.Context, w *scenario.Walk, l Load) error {
	switch {
	case l.Shard == Shard{} && l.StartAt.IsZero():
		return nil
	case l.Shard == Shard{}:
		return errors.New("a start time is for shards; a whole run is shard 0 of 1")
	case l.Shard.Index >= l.Shard.Count || l.Shard.Count > math.MaxInt32:
		return fmt.Errorf("there is no shard %d of %d: they count from 0", l.Shard.Index, l.Shard.Count)
	case delegation.Role(l.Workers).Delegate() != nil:
		return errors.New("a shard cannot have workers; use one or the other")
	case l.OnlyCycle != nil:
		return errors.New("a replay of one cycle is not cut into shards")
	case l.PhaseGap < 0 || l.PhaseLimit < 0:
		return errors.New("the gap between phases, and the limit of one, cannot be negative")
	}
	return w.Workload.RedactError(contain.Call(func() (err error) {
		drivers, endDrivers := driver.StartRun(l.Drivers)
		defer func() { err = errors.Join(err, endDrivers(false)) }()
		w.Drivers, w.Timetable = drivers, l.timetable()
		prepared, err := w.CheckShards(ctx, s.tree)
		if late := time.Since(l.StartAt); err == nil && prepared && l.isShard() && l.Shard.Index == 0 && late > 0 {
			return fmt.Errorf("the 'once' phases must end before the start time, which passed %v ago; nothing was sent", roundLateness(late))
		}
		return err
	}))
}

func roundLateness(d time.Duration) time.Duration {
	return max(d.Round(time.Millisecond), time.Millisecond)
}

// startShard makes the report that of a part.
func (r *Run) startShard() {
	if l := r.load; l.isShard() {
		r.startAt = time.Now().Add(time.Until(l.StartAt)) // From here on, a step of the wall clock moves nothing.
		r.report.Shard = &report.Shard{
			Index: int(l.Shard.Index), Count: int(l.Shard.Count), StartAt: l.StartAt.UTC(), //nolint:gosec // They have been checked.
			Identity: identityOf(r.walk.Workload, slices.Sorted(slices.Values(l.Phases)), fmt.Sprint(r.walk.Timetable.Gap, l.PhaseLimit)),
		}
	}
}

// identityOf is a digest of a workload's text and params, without their secrets, and of what else its shards must agree on.
func identityOf(p *plan.Plan, names []string, setting string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", p.MaskedSource, []report.Coord(maskedParams(p)), names, setting)))
}

// placeShard says how and when a shard runs the phase, which has been compiled.
func (a *phaseActor) placeShard() (err error) {
	r, p := a.run, &a.phase
	if !r.load.isShard() {
		return nil
	}
	if a.slot, err = a.level.Place(p); err != nil {
		return err
	}
	p.Shard = &load.Shard{Index: r.load.Shard.Index, Count: r.load.Shard.Count, Sharing: a.slot.Sharing, Late: a.noteLate}
	if a.slot.Sharing == report.EveryShard && p.Schedule.Ops > uint64(len(p.Plan.Stanza)) {
		r.note("phase '%s' runs in full in every shard, since it captures into a shared wire", p.Plan.Name)
	}
	if a.slot.Early || r.load.StartAt.IsZero() {
		return nil
	}
	p.Shard.Start = r.startAt.Add(a.slot.Start)
	if late := time.Since(r.startAt); a.slot.Prepared && p.Shard.Index == 0 && late > 0 {
		return fmt.Errorf("the 'once' phases ended %v after the start time, so the other shards have overtaken them; choose a later one",
			roundLateness(late))
	}
	return nil
}

// isOthers reports whether the phase of that name is for another shard alone.
func (r *Run) isOthers(name string) bool {
	return r.load.isShard() && r.load.Shard.Index > 0 &&
		slices.ContainsFunc(r.walk.Workload.Root.All(), func(n *plan.Node) bool { return n.Phase != nil && n.Phase.Name == name && n.Phase.Once })
}

// skipped ends a phase that another shard runs.
type skipped struct{}

// skip passes over a phase of shard 0. It waits out its scheduled time, so that a daemon lasts
// as long here as there.
func (a *phaseActor) skip() {
	var wait time.Duration
	if p := &a.phase; !p.Shard.Start.IsZero() {
		wait = time.Until(p.Shard.Start) + p.Schedule.Warmup + p.Schedule.Duration
	}
	a.run.helpers.Go(func() {
		select {
		case <-time.After(wait):
		case <-a.run.draining.Done():
		case <-a.ending.Done():
		case <-a.scope.life.Done():
		}
		a.scope.send(skipped{})
	})
}

func (a *phaseActor) noteLate(by time.Duration) {
	r := a.run
	by = roundLateness(by)
	if a.slot.Start == 0 {
		r.mu.Lock()
		r.report.Shard.LateSeconds = max(r.report.Shard.LateSeconds, by.Seconds())
		r.mu.Unlock()
	}
	a.warn(fmt.Sprintf("shard %d/%d started it %v late", r.load.Shard.Index, r.load.Shard.Count, by))
}

// startFibers starts those of a phase that runs in this process. A shard that has none of its ops opens no session, but sits
// out the phase's time, which its daemons last for.
func (a *phaseActor) startFibers(ctx actor.Context) {
	if !a.phase.IsIdle() {
		a.resize(ctx, a.job.Concurrency())
		return
	}
	a.live = 1
	a.run.helpers.Go(func() {
		a.job.SitOut(a.group.ctx)
		a.scope.send(workDone{})
	})
}
