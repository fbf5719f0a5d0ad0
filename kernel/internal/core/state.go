package core

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// State is the coordinates and cached values of one reader of a program. It is for one goroutine at a time.
type State struct {
	program *Program
	walker  cone.Walker
	// probes has each port's check for changes from outside, made at its first pull. It is nil if there can be none.
	probes []*probe

	wiring *wiring
	links  map[*graph.Node]*link
	// private marks the externs that this state may write, and no other state sees.
	private map[*graph.Node]bool
	// unnamed has the wiring of the outer wires that the host has asked for, although the program does not name them.
	unnamed map[string]Source
	commit  *commit
	// generation moves when an activation gives the state other cells or bodies, so that its batches and rows plan again.
	generation int
}

func newState(w *wiring) *State {
	s := &State{program: w.program, walker: w.program.plan.NewWalker(), wiring: w}
	s.walker.Events, s.walker.Late = w.program.events, &w.late
	if w.program.volatile {
		s.probes = make([]*probe, len(w.program.ports))
	}
	return s
}

// reset readies the state for the next activation.
func (s *State) reset(outer Outer) {
	s.wiring.outer, s.wiring.inputs = outer, s.wiring.inputs[:0]
	s.wiring.ended.Store(false)
	if s.links != nil {
		s.generation++
	}
	s.links, s.unnamed = nil, nil
	clear(s.private)
	clear(s.probes)
	s.SetCycle(0)
	s.walker.Forget()
}

// SetInputs sets the coordinates, in the order of their declarations. Surplus values are ignored.
func (s *State) SetInputs(coords ...uint64) {
	for i := range min(len(s.program.coordinates), len(coords)) {
		*element(s.walker.Words, int(s.program.coordinates[i])) = coords[i]
	}
	if len(coords) > 0 {
		s.walker.Cycle = coords[0]
	}
	s.walker.Advance()
}

// SetCycle sets every coordinate to the cycle.
func (s *State) SetCycle(cycle uint64) {
	for _, slot := range s.program.coordinates {
		*element(s.walker.Words, int(slot)) = cycle
	}
	s.walker.Cycle = cycle
	s.walker.Advance()
}

// Pull reads a wire, evaluating what is stale beneath it.
func (s *State) Pull(name string) (value.Value, error) {
	if p := s.program.port(name); p != nil {
		return s.pull(p)
	}
	source, err := s.outerSource(name)
	if err != nil {
		return value.Value{}, err
	}
	v, err := source.read()
	return v, err
}

func (s *State) pull(p *port) (value.Value, error) {
	if err := s.refresh(p); err != nil {
		return value.Value{}, err
	}
	return s.walker.Keep(p.slot), nil
}

// refresh brings a port's slot up to date.
func (s *State) refresh(p *port) error {
	if s.probes != nil {
		probe := s.probes[p.index]
		if probe == nil {
			probe = s.newProbe(p.ref)
			s.probes[p.index] = probe
		}
		if err := s.sync(probe); err != nil {
			return err
		}
	}
	return s.eval(p.ref)
}

// evaluate reads a result that has no port.
func (s *State) evaluate(ref graph.Ref) (value.Value, error) {
	var err error
	if s.probes != nil {
		err = s.sync(s.newProbe(ref))
	}
	if err == nil {
		err = s.walker.Eval(ref.Node)
	}
	return s.walker.Keep(ref.Slot()), err
}

func (s *State) eval(ref graph.Ref) error {
	if err := s.walker.Eval(ref.Node); err != nil {
		return s.atCycle(err)
	}
	return nil
}

func (s *State) atCycle(err error) error {
	return fmt.Errorf("cycle %d: %w", s.walker.Cycle, err)
}

// outerSource gives the wiring of an outer wire that the program does not name.
func (s *State) outerSource(name string) (Source, error) {
	if source, ok := s.unnamed[name]; ok {
		return source, nil
	}
	source, err := s.wiring.materialize(name)
	if err != nil {
		return source, err
	}
	if !source.bound || s.program.Dropped(name) {
		return Source{}, s.program.unknownWire(s.wiring.outer, name)
	}
	s.wiring.mayWrite(source.wireCell)
	Put(&s.unnamed, name, source)
	return source, nil
}
