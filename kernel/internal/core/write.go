package core

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// target is a wire that may be written: a shared cell, or an extern of the writer's own scope.
type target struct {
	name string
	typ  value.Type
	// extern is nil for a shared cell, and wireCell is nil for the extern of a state that stands alone.
	extern   *graph.Node
	wireCell *wireCell
}

func (s *State) target(name string) (target, error) {
	if p := s.program.port(name); p != nil {
		return s.targetOf(p)
	}
	if s.wiring.ended.Load() {
		return target{}, ErrEnded
	}
	source, err := s.outerSource(name)
	if err != nil {
		return target{}, err
	}
	return sharedTarget(name, source.wireCell, graph.OuterWire)
}

func (s *State) targetOf(p *port) (target, error) {
	if s.wiring.ended.Load() {
		return target{}, ErrEnded
	}
	if p.Kind == graph.ExternWire && s.private[p.ref.Node] {
		return target{name: p.Name, typ: p.Type, extern: p.ref.Node, wireCell: s.cellOf(p)}, nil
	}
	return sharedTarget(p.Name, s.cellOf(p), p.Kind)
}

func sharedTarget(name string, f *wireCell, kind graph.Role) (target, error) {
	switch {
	case f != nil && f.kind == sharedCell:
		return target{name: name, typ: f.typ, wireCell: f}, nil
	case kind == graph.ExternWire || kind == graph.OuterWire:
		return target{}, fmt.Errorf("%w: '%s' belongs to an outer scope, and is not shared", ErrReadOnly, name)
	default:
		return target{}, fmt.Errorf("%w: '%s' is a %s wire", ErrReadOnly, name, kind)
	}
}

func (t target) convert(v value.Value) (value.Value, error) {
	v, err := adapt.Exact(v, t.typ)
	if err != nil {
		return v, fmt.Errorf("writing '%s': %w", t.name, err)
	}
	return v, nil
}

// SetWire writes a shared cell, or an extern for this state alone.
func (s *State) SetWire(name string, v value.Value) error {
	t, err := s.target(name)
	if err != nil {
		return err
	}
	return s.write(t, v)
}

func (s *State) write(t target, v value.Value) error {
	v, err := t.convert(v)
	if err != nil {
		return err
	}
	if t.extern == nil {
		return t.wireCell.store(s.wiring, v)
	}
	if l := s.links[t.extern]; l != nil { // The private value stands until the scope writes again.
		l.watch.Look()
		l.watch.Accept()
		l.loaded = true
	}
	s.walker.Write(t.extern, v)
	return nil
}

// Update writes f of a wire's value. On a shared cell f runs under the writer lock.
func (s *State) Update(name string, f func(old value.Value) (value.Value, error)) error {
	t, err := s.target(name)
	if err != nil {
		return err
	}
	if t.extern != nil {
		old, err := s.Pull(name)
		if err != nil {
			return err
		}
		v, err := f(old)
		if err != nil {
			return err
		}
		return s.write(t, v)
	}
	return t.wireCell.update(s.wiring, func(old value.Value) (value.Value, error) {
		v, err := f(old)
		if err != nil {
			return old, err
		}
		return t.convert(v)
	})
}

// commit is one state's write-throughs.
type commit struct {
	group   *cellbus.Group[value.Value]
	targets []target
	probe   *probe
}

func (s *State) newCommit() (*commit, error) {
	c := &commit{}
	var cells []*cellbus.Cell[value.Value]
	var refs []graph.Ref
	for _, w := range s.program.graph.Writes {
		var f *wireCell
		if l := s.links[w.Target]; l != nil {
			f = l.wireCell
		}
		t, err := sharedTarget(w.Name, f, graph.OuterWire)
		if w.Control && f != nil && f.kind == externCell {
			t, err = target{name: w.Name, typ: f.typ, wireCell: f}, nil
		}
		if err != nil {
			return nil, err
		}
		c.targets, cells, refs = append(c.targets, t), append(cells, t.wireCell.cell), append(refs, w.Value)
	}
	c.group, c.probe = cellbus.NewGroup(cells...), s.newProbe(refs...)
	return c, nil
}

func (c *commit) compute(s *State, values []value.Value) error {
	err := s.sync(c.probe)
	for i, w := range s.program.graph.Writes {
		if err == nil && (s.wiring.ended.Load() || c.targets[i].wireCell.ended.Load()) {
			err = ErrEnded
		}
		if err == nil {
			err = s.eval(w.Value)
		}
		if err == nil {
			values[i], err = c.targets[i].convert(s.walker.Keep(w.Value.Slot()))
		}
		if err == nil && values[i].IsNone() {
			err = fmt.Errorf("%s '%s' keeps its value, since it cannot take the new one: %w", c.targets[i].wireCell.kind, w.Name, ErrNone)
		}
	}
	return err
}

// Commit performs all the write-throughs, or none.
func (s *State) Commit() error { return s.commitUnless(nil) }

var errOnlyTried = errors.New("the commit was only tried")

// TryCommit gives the error that [State.Commit] would give now, and writes nothing.
func (s *State) TryCommit() error {
	if err := s.commitUnless(errOnlyTried); !errors.Is(err, errOnlyTried) {
		return err
	}
	return nil
}

// commitUnless computes the writes, and publishes them if there is no veto.
func (s *State) commitUnless(veto error) error {
	if s.wiring.ended.Load() {
		return ErrEnded
	}
	if !s.program.WritesThrough() {
		return nil
	}
	if s.commit == nil {
		var err error
		if s.commit, err = s.newCommit(); err != nil {
			return err
		}
	}
	return s.commit.group.Commit(func(values []value.Value) error { return cmp.Or(s.commit.compute(s, values), veto) })
}
