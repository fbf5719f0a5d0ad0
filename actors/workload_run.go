package actors

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// Run is a workload that has been started. It is safe for concurrent use.
type Run struct {
	load Load
	walk *scenario.Walk
	top  *Scope
	// startAt is a shard's start time, on the monotonic clock.
	startAt time.Time
	// endDrivers tells the drivers that keep something for this run that it has ended.
	endDrivers func(completed bool) error
	// ctx is the host's. Draining ends when the host wants no more ops to start, and halting when the run itself does.
	ctx, draining, halting context.Context
	drain                  context.CancelFunc
	halt                   context.CancelCauseFunc
	// starting counts the steps that have yet to start theirs. Entered is closed when it first falls to 0.
	starting  atomic.Int64
	enterOnce sync.Once
	// done is closed once the report is whole.
	entered, done chan struct{}
	// running has the actors of the phases that have started and not ended, as keys.
	running sync.Map
	// changing counts those that are starting or ending.
	changing atomic.Int64
	// helpers are the goroutines beside the phases' actors, and calling lets one of the host's functions run at a time.
	helpers sync.WaitGroup
	calling sync.Mutex

	mu sync.Mutex
	// report has a place for each phase from its start, which is nil until it has figures.
	report *report.Report
	// feeders names the phases that have put part of a reply in a shared wire, as a login does.
	feeders []string
	err     error
}

func (s *Scope) start(ctx context.Context, w *scenario.Walk, l Load) (*Run, error) {
	r := &Run{load: l, walk: w, entered: make(chan struct{}), done: make(chan struct{})}
	r.report = &report.Report{Workload: w.Name, Started: time.Now().UTC().Truncate(time.Millisecond), Replay: r.load.OnlyCycle != nil}
	r.startShard()
	if err := contain.Call(r.startDrivers); err != nil {
		return nil, err
	}
	params, err := r.walk.Start(s.tree)
	if err != nil {
		return nil, errors.Join(err, r.endDrivers(false))
	}
	r.ctx = ctx
	r.halting, r.halt = context.WithCancelCause(ctx)
	r.starting.Store(1)
	r.draining, r.drain = context.WithCancel(context.WithoutCancel(ctx))
	outermost := newScope(s, s.runtime, params.Scope)
	outermost.duty = &nodeActor{step: step{run: r, scope: outermost, level: params, ending: r.halting}}
	if err := s.adopt(outermost); err != nil {
		r.halt(err)
		return nil, errors.Join(err, r.endDrivers(false))
	}
	go r.conclude(outermost.stopped)
	select {
	case <-r.entered:
	case <-r.done:
	}
	if r.top == nil {
		<-r.done
		return nil, errors.Join(r.err, errors.New("the workload's top scope did not start"))
	}
	return r, nil
}

// started is called by each step's actor, once it has started the first steps beneath it.
func (r *Run) started() {
	if r.starting.Add(-1) == 0 {
		r.enterOnce.Do(func() { close(r.entered) })
	}
}

func (r *Run) startDrivers() error {
	drivers, end := driver.StartRun(r.load.Drivers)
	r.walk.Drivers = drivers
	r.endDrivers = func(completed bool) error { return contain.Call(func() error { return end(completed) }) }
	return nil
}

// Scope is the workload's top scope, which has its bindings. It ends with the run.
func (r *Run) Scope() *Scope { return r.top }

// Warnings lists what the workload says that is allowed but has no effect, such as an override that a phase's own value beats.
func (r *Run) Warnings() []error { return slices.Clone(r.walk.Workload.Warnings) }

// Drain starts no more ops, and lets those in flight finish. The report is then Interrupted.
func (r *Run) Drain() { r.drain() }

// Wait returns when the run has ended, and all its scopes and sessions with it. The report is never nil. A phase that runs
// to its end but does not pass is no error: ask [report.Report.Held]. The workload's secrets are hidden in both.
func (r *Run) Wait() (*report.Report, error) {
	<-r.done
	return r.report, r.walk.Workload.RedactError(r.err)
}

// ReplayPhases gives the [Load.Phases] with which [Load.OnlyCycle] repeats an op of a phase: those before it that have put
// part of a reply in a shared wire, and then the phase itself.
func (r *Run) ReplayPhases(phase string) (phases []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.report.Phases {
		if p != nil && p.Name == phase {
			break
		}
		if p != nil && slices.Contains(r.feeders, p.Name) && !slices.Contains(phases, p.Name) {
			phases = append(phases, p.Name)
		}
	}
	return append(phases, phase)
}

func (r *Run) isDraining() bool {
	select {
	case <-r.load.Drain:
		r.drain()
	default:
	}
	return r.draining.Err() != nil
}

// stop ends the run with an error, of which the first is kept. Phases that are running let their ops in flight finish.
func (r *Run) stop(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
	r.halt(errHalted)
}

// call runs one of the host's functions.
func (r *Run) call(name string, f func()) {
	r.calling.Lock()
	defer r.calling.Unlock()
	if err := contain.Call(func() error { f(); return nil }); err != nil {
		r.stop(fmt.Errorf("in Load.%s: %w", name, err))
	}
}

func (r *Run) note(format string, args ...any) {
	if r.load.Note != nil {
		r.call("Note", func() { r.load.Note(r.walk.Workload.Redact(fmt.Sprintf(format, args...))) })
	}
}

// conclude finishes the report once the run's scopes have ended.
func (r *Run) conclude(stopped <-chan struct{}) {
	defer close(r.done)
	select {
	case <-r.load.Drain:
		r.drain()
		<-stopped
	case <-stopped:
	}
	r.helpers.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Interrupted = r.ctx.Err() != nil || r.isDraining()
	r.report.Phases = slices.DeleteFunc(r.report.Phases, func(p *report.Phase) bool { return p == nil })
	halted := r.halting.Err() != nil
	r.halt(nil)
	r.drain()
	if empty := r.walk.EmptySweep(); r.err == nil && !r.report.Interrupted && len(r.report.Phases) == 0 && empty != nil {
		r.err = r.walk.Workload.Errorf(empty.Offset, "no phase ran, since this sweep has no steps")
	}
	if err := r.endDrivers(r.err == nil && !r.report.Interrupted && !halted); err != nil {
		r.err = errors.Join(r.err, err)
	}
	r.report.Params = maskedParams(r.walk.Workload) // Some secrets are known only now.
	if interrupt := r.report.Interrupted && errors.Is(r.err, context.Canceled); r.err != nil && !interrupt {
		r.report.Error, _, _ = strings.Cut(r.walk.Workload.Redact(r.err.Error()), "\n")
	}
	for _, name := range scenario.PhaseNames(r.walk.Workload.Root) {
		if !slices.ContainsFunc(r.report.Phases, func(p *report.Phase) bool { return p.Name == name }) && !r.isOthers(name) {
			r.report.NotRun++
		}
	}
}

// maskedParams lists a workload's params, and the overrides that name something else, in the order of their names.
func maskedParams(p *plan.Plan) (params report.Coords) {
	texts := map[string]string{}
	maps.Copy(texts, p.Overrides)
	for name, value := range p.Params {
		if v, err := kernel.ValueOf(value); err == nil {
			texts[name] = v.String()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		masked := p.Redact(texts[name])
		var own secret.Set // The run may not know of a secret that nothing reads.
		for _, found := range secret.Find(name, masked) {
			own.Add(found)
		}
		params = append(params, report.Coord{Name: name, Value: own.Redact(masked)})
	}
	return params
}

// reserve keeps a phase's place in the report, so that phases that run at once stand in the order of their starts.
func (r *Run) reserve() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Phases = append(r.report.Phases, nil)
	return len(r.report.Phases) - 1
}

func (r *Run) addPhase(place int, figures *report.Phase, feeds bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.report.Phases[place] = figures; feeds && !slices.Contains(r.feeders, figures.Name) {
		r.feeders = append(r.feeders, figures.Name)
	}
}

func (r *Run) addSearch(s report.Search) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Searches = append(r.report.Searches, s)
}
