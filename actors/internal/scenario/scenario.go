// Package scenario says which scopes a workload's scenario starts, and in what order. It starts no goroutine: a run gives
// each Level to an actor, and Check goes through them by itself.
package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// dryTurns bounds a loop in a dry run, which writes no shared wire and so may never meet the loop's condition.
const dryTurns = 10

// Walk is one pass through a scenario.
type Walk struct {
	// Name is that of the workload's top scope.
	Name     string
	Workload *plan.Plan
	Drivers  map[string]driver.Driver
	// Phases, if set, names the only phases to run.
	Phases []string
	// Replays and DryRun make one phase run at a time, and a search take one step.
	Replays, DryRun bool
	// Layers, if set, are the only scopes to start: those around one phase of another process's run.
	Layers []Layer
	// Timetable is set if the run is one shard of several.
	Timetable *Timetable
	// Options hold for all the scopes.
	Options []kernel.Option
	// MissingSetting, if set, is warned of an op that lacks only a setting such as its server. Otherwise that is an error.
	MissingSetting func(warning string)

	// host is the scope that the walk is beneath.
	host *scopetree.Scope
	// checks marks a walk that only builds the scopes. It takes one turn of each loop and sweep, and writes nothing.
	checks bool
	// written says that an earlier step would have written a shared wire, whose value a check cannot know.
	written bool
	// empty is a sweep that had no step, if there was one.
	empty atomic.Pointer[plan.Node]
	// stopped says that a rule has ended the run, so that no more levels start.
	stopped atomic.Bool
	tally   tally
}

// Level is a live scope of a scenario.
type Level struct {
	Scope *scopetree.Scope
	// Phase is set for a phase, which has no levels beneath it.
	Phase *plan.Phase
	// Parallel says that the levels beneath it run at once. Daemon says that its parent does not wait for it, and ends it
	// with its other levels.
	Parallel, Daemon bool
	// SearchRate is set for a phase that is a step of a search.
	SearchRate float64
	// Asked is what the bindings of a phase read by 'control'.
	Asked plan.Asked

	walk   *Walk
	parent *Level
	// node is nil for the params, and for a step of a sweep, whose program is source.
	node         *plan.Node
	name, source string
	// rest are the nodes that are still to run beneath it. If the first is a loop, turn counts its turns so far.
	rest   []*plan.Node
	turn   uint64
	loop   *scopetree.Prepared
	sweep  *sweep
	search *search
	// endless says that it is a daemon or lies within one.
	endless bool
	// begins is its place in the timetable, and reached the end of the phases so far beneath it.
	begins, reached mark
}

// IsEndless reports whether the level is a daemon or lies within one, so that nothing waits for it.
func (l *Level) IsEndless() bool { return l.endless }

// Start makes the outermost level, which has the workload's params and adds nothing to a path. Beneath it is the top scope.
func (w *Walk) Start(host *scopetree.Scope) (*Level, error) {
	p, err := host.Prepare("", slices.Concat(w.Options, w.Workload.Options())...)
	if err != nil {
		return nil, err
	}
	w.host, w.tally.started = host, time.Now()
	scope, err := host.Spawn(w.Name, p.Unnamed("params"))
	return &Level{Scope: scope, walk: w, rest: []*plan.Node{w.Workload.Root}}, err
}

// EmptySweep gives a sweep that had no step, or nil.
func (w *Walk) EmptySweep() *plan.Node { return w.empty.Load() }

// Next starts the next level beneath l, once the last has ended. It gives nil when there are no more.
func (l *Level) Next(ctx context.Context) (*Level, error) {
	switch {
	case l.walk.stopped.Load():
		return nil, nil
	case l.walk.Layers != nil:
		return l.nextLayer()
	case l.node != nil && l.node.ForEach.Value != "":
		return l.nextStep(ctx)
	case l.node != nil && l.node.Search:
		return l.nextSearchStep()
	}
	for len(l.rest) > 0 && ctx.Err() == nil {
		n, enter := l.rest[0], l.enter
		if n.Loop != nil {
			enter = l.enterTurn
		}
		if !l.walk.runs(n) {
			l.rest = l.rest[1:]
		} else if child, err := enter(n); child != nil || err != nil {
			return child, err
		}
	}
	return nil, ctx.Err()
}

func (w *Walk) runs(n *plan.Node) bool {
	return len(w.Phases) == 0 || slices.ContainsFunc(PhaseNames(n), func(name string) bool { return slices.Contains(w.Phases, name) })
}

func (w *Walk) isSerial() bool { return w.checks || w.Replays || w.DryRun }

// isDaemon reports whether a node that is about to start has siblings to run beside. Without any, it runs as others do.
func (l *Level) isDaemon(n *plan.Node) bool {
	siblings := l.rest
	if l.Parallel {
		siblings = l.node.Children
	}
	return n.Daemon && !l.walk.isSerial() && l.walk.awaitsOneOf(siblings)
}

func (w *Walk) awaitsOneOf(nodes []*plan.Node) bool {
	return slices.ContainsFunc(nodes, func(n *plan.Node) bool { return !n.Daemon && w.runs(n) })
}

func (l *Level) prepare(child *Level) (*scopetree.Prepared, error) {
	src, program := l.walk.Workload.NodeProgram(child.node, &child.Asked)
	return l.Scope.Prepare(src, program)
}

func (l *Level) spawn(child *Level, p *scopetree.Prepared) (_ *Level, err error) {
	if child.walk, child.parent = l.walk, l; l.parent == nil {
		child.name = l.walk.Name
	}
	if child.node != nil {
		child.Phase, child.rest = child.node.Phase, child.node.Children
		child.Parallel = child.node.Parallel && !l.walk.isSerial()
	}
	l.enterTimetable(child)
	child.endless = l.endless || child.Daemon
	if child.Scope, child.name, err = spawnNumbered(l.Scope, child.name, p); err != nil {
		return nil, l.walk.unlessUnknowable(err)
	}
	return child, nil
}

// spawnNumbered starts a scope under a name, to which it adds a number if a live sibling has that name.
func spawnNumbered(parent *scopetree.Scope, name string, p *scopetree.Prepared) (*scopetree.Scope, string, error) {
	for n, free := 2, name; ; n, free = n+1, fmt.Sprint(name, "-", n) {
		if scope, err := parent.Spawn(free, p); !errors.Is(err, scopetree.ErrDuplicateChild) {
			return scope, free, err
		}
	}
}

// enter starts a node that runs once. The write-throughs of its bindings happen here; those of a phase are its ops'.
func (l *Level) enter(n *plan.Node) (*Level, error) {
	l.rest = l.rest[1:]
	child := &Level{node: n, name: n.Name, Daemon: l.isDaemon(n)}
	p, err := l.prepare(child)
	if err != nil {
		return nil, err
	}
	child, err = l.spawn(child, p)
	switch {
	case child == nil || n.Phase != nil || !link.WritesThrough(child.Scope.Program()):
		return child, err
	case l.walk.checks:
		l.walk.written = true
	default:
		if err := child.Scope.Commit(); err != nil {
			return nil, errors.Join(err, child.Scope.End())
		}
	}
	return child, nil
}

// enterTurn starts the next turn of a loop. It gives nil for a turn that does not run.
func (l *Level) enterTurn(n *plan.Node) (child *Level, err error) {
	w, more := l.walk, false
	defer func() {
		if l.turn++; !more {
			l.rest, l.turn, l.loop = l.rest[1:], 0, nil
		}
	}()
	turn := &Level{node: n, name: n.Name}
	if l.loop == nil {
		if l.loop, err = l.prepare(turn); err != nil {
			return nil, err
		}
	}
	var coords []scopetree.Coordinate
	if n.Loop.Counter != "" {
		count, _ := kernel.ValueOf(l.turn) // A u64 always converts.
		coords = []scopetree.Coordinate{{Name: n.Loop.Counter, Value: count}}
	}
	if child, err = l.spawn(turn, l.loop.At(coords...)); child == nil {
		return nil, err
	}
	holds, err := w.Workload.Holds(child.Scope)
	if err = w.unlessUnknowable(err); err == nil && w.checks {
		return child, nil
	}
	if more = err == nil && holds != n.Loop.Until; !more || !w.chosen(coords) {
		return nil, errors.Join(err, child.Scope.End())
	}
	_, pinned := w.Workload.Pins[n.Loop.Counter]
	more = !pinned && (!w.DryRun || l.turn+1 < dryTurns)
	return child, nil
}

// chosen reports whether iteration values agree with those that the overrides pin.
func (w *Walk) chosen(coords []scopetree.Coordinate) bool {
	return !slices.ContainsFunc(coords, func(c scopetree.Coordinate) bool {
		pin, pinned := w.Workload.Pins[c.Name]
		return pinned && pin != c.Value.String() && pin+".0" != c.Value.String()
	})
}

// sweep is an opened for_each.
type sweep struct {
	*scopetree.Sweep
	source string
	step   *scopetree.Prepared
	// seen says that it has had a tuple, and taken that one has run.
	seen, taken bool
}

func (l *Level) openSweep(ctx context.Context) (*sweep, error) {
	st, err := l.Scope.NewState()
	if err != nil {
		return nil, err
	}
	s := &sweep{}
	if s.Sweep, err = l.Scope.Open(ctx, st, 0); err != nil {
		return nil, l.walk.unlessUnknowable(err)
	}
	var source strings.Builder
	for _, element := range s.Traversal.Elements() {
		fmt.Fprintf(&source, "extern %s: %s\n", element.Name, element.Type)
	}
	s.source = source.String()
	s.step, err = l.Scope.Prepare(s.source)
	return s, err
}

func (l *Level) nextStep(ctx context.Context) (_ *Level, err error) {
	if l.sweep == nil {
		if l.sweep, err = l.openSweep(ctx); l.sweep == nil || err != nil {
			return nil, err
		}
	}
	w, s := l.walk, l.sweep
	for ; !w.checks || !s.taken; s.seen = true {
		tuple, more, err := s.Next(ctx, nil)
		if err == nil && !more && s.seen && !s.taken {
			err = w.Workload.Errorf(l.node.Offset, "no step of this sweep has the values that the overrides pin")
		}
		if !more && !s.seen && !s.taken {
			w.empty.Store(l.node)
		}
		if err != nil || !more {
			return nil, w.unlessUnknowable(err)
		}
		coords := make([]scopetree.Coordinate, len(tuple))
		for i, element := range s.Traversal.Elements() {
			coords[i] = scopetree.Coordinate{Name: element.Name, Value: tuple[i]}
			if text := tuple[i].String(); secret.IsName(element.Name) && !secret.IsTrivial(text) {
				w.Workload.Secrets.Add(text)
			}
		}
		if w.chosen(coords) {
			s.taken = true
			step, err := l.spawn(&Level{name: "step", source: s.source, rest: l.node.Children}, s.step.At(coords...))
			if step == nil {
				return nil, err
			}
			return l.gated(step)
		}
	}
	return nil, nil
}

// Coordinates are the iteration values of the level and of those around it, outermost first.
func (l *Level) Coordinates() []scopetree.Coordinate {
	if l.parent == nil {
		return nil
	}
	own := l.Scope.Coordinates()
	return append(l.parent.Coordinates(), own[:len(own)-len(l.parent.Scope.Coordinates())]...)
}

// PhaseNames lists the phases in and beneath a node, sorted and once each.
func PhaseNames(root *plan.Node) (names []string) {
	for _, n := range root.All() {
		if n.Phase != nil {
			names = append(names, n.Phase.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
