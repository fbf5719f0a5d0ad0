package actors

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Steer writes a wire from text that a person typed, and refuses what the running phases could not follow. An error changes
// nothing, and has no secrets in it.
//
// The path is a wire of a top scope, as in "visits", or a scope as [Scope.Find] takes it and then a wire, as in
// "browse/target_rate". If it leads nowhere, the error is [ErrNoScope] or [kernel.ErrUnknownWire]. The text is read as by
// [kernel.WithAssignment], and "none" gives a phase's target back to its file.
func (r *Runtime) Steer(path, text string) error {
	r.steering.Lock() // Two writes that are each sound may not be so together.
	defer r.steering.Unlock()
	s, name, err := r.findWire(strings.Trim(path, "/"))
	if err != nil {
		return err
	}
	v, err := s.parse(name, text)
	if err != nil {
		return err
	}
	owner, cell := s.ownerOf(name)
	for _, scope := range owner.descendants([]*Scope{owner}) {
		if phase, ok := scope.duty.(*phaseActor); ok {
			if err := contain.Call(func() error { return phase.couldFollow(owner, name, cell, v) }); err != nil {
				return errors.New(scope.redact(err.Error()))
			}
		}
	}
	return s.SetWire(name, v)
}

func (r *Runtime) findWire(path string) (_ *Scope, name string, _ error) {
	at := strings.LastIndexByte(path, '/')
	name = path[at+1:]
	lacks := func(s *Scope) bool { _, ok := s.tree.Lookup(name); return !ok }
	scopes := slices.DeleteFunc(r.root.descend(nil), func(s *Scope) bool { return s.whole != nil }) // They follow their whole.
	if at >= 0 {
		s, err := r.root.Find(path[:at])
		if err != nil {
			return nil, "", err
		}
		scopes = []*Scope{s}
		if inner, err := s.Find(path[:at]); err == nil && lacks(s) { // A phase may have the name of its workload.
			scopes[0] = inner
		}
	}
	switch scopes = slices.DeleteFunc(scopes, lacks); len(scopes) {
	case 0:
		return nil, "", fmt.Errorf("%w: nothing live has the path %q", kernel.ErrUnknownWire, path)
	case 1:
		return scopes[0], name, nil
	default:
		return nil, "", fmt.Errorf("both %s and %s have a wire '%s'; put its scope before it", scopes[0].Path(), scopes[1].Path(), name)
	}
}

// markTraversing says that the scope's traversals, if it has any, are open until done is called.
func (s *Scope) markTraversing() (done func()) {
	n := int32(min(len(link.Traversals(s.Program())), 1))
	s.traversing.Add(n)
	return func() { s.traversing.Add(-n) }
}

// steerableType gives the type that a wire takes, or the reason that a write to it would not be followed.
func (s *Scope) steerableType(name string) (kernel.Type, error) {
	t, err := s.tree.WritableType(name)
	if err == nil && cmp.Or(s.whole, s).traversing.Load() > 0 {
		err = fmt.Errorf("the rows cannot follow '%s': a traversal reads the outer wires once, as it opens", name)
	}
	return t, err
}

// parse reads text as a value for a writable wire. Its errors do not quote the text, which may be a secret.
func (s *Scope) parse(name, text string) (kernel.Value, error) {
	t, err := s.steerableType(name)
	if err != nil {
		return kernel.Value{}, err
	}
	if t != kernel.Str {
		text = strings.TrimSpace(text)
	}
	phase, isPhase := s.duty.(*phaseActor)
	target := strings.TrimPrefix(name, "__") // A target gives way to a wire of the file's that has its name.
	isTarget := isPhase && (target == plan.TargetRate || target == plan.TargetConcurrency) && name == phase.run.walk.Workload.TargetWire(target)
	switch {
	case isTarget && strings.EqualFold(text, "none"):
		return kernel.Value{}, nil
	case isTarget && target == plan.TargetRate && phase.level.SearchRate > 0:
		return kernel.Value{}, errors.New("a step of a search keeps its own rate")
	}
	v, err := link.ParseValue(text, t)
	x, notNumber := kernel.As[float64](v)
	switch {
	case err != nil || !utf8.ValidString(text) || t.IsFloat() && notNumber == nil && (math.IsNaN(x) || math.IsInf(x, 0)):
		return v, fmt.Errorf("'%s' takes a value of type %s", name, t)
	case isTarget && notNumber != nil:
		return v, fmt.Errorf("'%s' cannot be that large", name)
	case isTarget:
		return v, plan.CheckTarget(target, x)
	default:
		return v, nil
	}
}

// ownerOf gives the cell behind a writable wire, and the outermost scope that has it.
func (s *Scope) ownerOf(name string) (owner *Scope, cell link.Notifier) {
	cells, _ := s.tree.Sources(name) // A scope that has ended has none, and will refuse the write.
	if len(cells) == 0 {
		return s, nil
	}
	owner = s
	for outer := s.parent; outer != nil; outer = outer.parent {
		if theirs, _ := outer.tree.Sources(name); slices.Equal(theirs, cells) {
			owner = outer
		}
	}
	return owner, cells[0]
}

// couldFollow tries a value on a copy of the phase's scopes. A phase whose scopes cannot be copied, as when they hold a
// host's resource, is left to judge the value when it comes.
func (a *phaseActor) couldFollow(owner *Scope, name string, cell link.Notifier, v kernel.Value) error {
	if _, running := a.run.running.Load(a); !running {
		return nil
	}
	p := &a.phase
	controls, _ := p.Workload.ControlSources(p.Plan, p.Scope) // A phase that has ended has none.
	if !slices.Contains(controls, cell) {
		return nil
	}
	supposed, end, notCopied := p.Scope.Suppose(owner.tree, name, v)
	if notCopied == nil {
		defer end()
		if _, err := p.Workload.Controls(p.Plan, supposed, p.Schedule); err != nil && !errors.Is(err, scopetree.ErrEnded) {
			// The cause is left out, since it quotes what the wires make of the value, which may be masked.
			return fmt.Errorf("phase '%s' could not follow that: its rate must be 0 or more, and its concurrency a whole number from 0 to 100,000", p.Plan.Name)
		}
	}
	return nil
}
