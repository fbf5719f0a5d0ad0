package kernel

import (
	"fmt"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/host"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// target is a wire that may be written: a shared cell, or an extern of the writer's own scope.
type target struct {
	name string
	typ  Type
	// extern is nil for a shared cell, and feed is nil for the extern of a state that stands alone.
	extern *graph.Node
	feed   *feed
}

func (s *PolydatState) target(name string) (target, error) {
	if p := s.program.port(name); p != nil {
		return s.targetOf(p)
	}
	source, err := s.outerSource(name)
	if err != nil {
		return target{}, err
	}
	return sharedTarget(name, source.feed, AutoExtern)
}

func (s *PolydatState) targetOf(p *port) (target, error) {
	if p.Kind == Extern && s.private[p.ref.Node] {
		return target{name: p.Name, typ: p.Type, extern: p.ref.Node, feed: s.feedOf(p)}, nil
	}
	return sharedTarget(p.Name, s.feedOf(p), p.Kind)
}

func sharedTarget(name string, f *feed, kind Kind) (target, error) {
	switch {
	case f != nil && f.kind == sharedFeed:
		return target{name: name, typ: f.typ, feed: f}, nil
	case kind == Extern || kind == AutoExtern:
		return target{}, fmt.Errorf("%w: '%s' belongs to an outer scope, and is not shared", ErrReadOnly, name)
	default:
		return target{}, fmt.Errorf("%w: '%s' is a %s wire", ErrReadOnly, name, kind)
	}
}

func (t target) fromGo(x any) (value.Value, error) {
	v, err := host.FromGo(x)
	if err != nil {
		return v, fmt.Errorf("writing '%s': %w", t.name, err)
	}
	return t.heal(v)
}

func (t target) heal(v value.Value) (value.Value, error) {
	v, err := adapt.Convert(v, t.typ)
	if err != nil {
		return v, fmt.Errorf("writing '%s': %w", t.name, err)
	}
	return v, nil
}

// SetWire writes a shared cell, for all to see, or an extern, for this state alone. A value of another type is
// converted through the adapter catalog; if that fails, nothing changes. A nil value is None.
func (s *PolydatState) SetWire(name string, v any) error {
	t, err := s.target(name)
	if err != nil {
		return err
	}
	x, err := t.fromGo(v)
	if err != nil {
		return err
	}
	return s.write(t, x)
}

func (s *PolydatState) write(t target, v value.Value) error {
	if t.extern == nil {
		return t.feed.store(v)
	}
	if l := s.links[t.extern]; l != nil { // The private value stands until the scope writes again.
		l.watch.Look()
		l.watch.Accept()
		l.loaded = true
	}
	s.walker.Write(t.extern, v)
	return nil
}

// Update writes f of a wire's value, as SetWire does. On a shared cell no other write comes between the read and the
// write, so f must be quick and must not call pdrun.
func (s *PolydatState) Update(name string, f func(old Value) any) error {
	if f == nil {
		return fmt.Errorf("updating '%s': the function is nil", name)
	}
	t, err := s.target(name)
	if err != nil {
		return err
	}
	if t.extern != nil {
		old, err := s.Pull(name)
		if err != nil {
			return err
		}
		return s.SetWire(name, f(old))
	}
	return t.feed.cell.Update(func(old value.Value) (value.Value, error) {
		if t.feed.ended.Load() {
			return old, ErrEnded
		}
		return t.fromGo(f(host.Wrap(old)))
	})
}

// commit is one state's write-throughs.
type commit struct {
	group   *cellbus.Group[value.Value]
	targets []target
	probe   *probe
}

func (s *PolydatState) newCommit() (*commit, error) {
	c := &commit{}
	var cells []*cellbus.Cell[value.Value]
	var refs []graph.Ref
	for _, w := range s.program.graph.Writes {
		var f *feed
		if l := s.links[w.Target]; l != nil {
			f = l.feed
		}
		t, err := sharedTarget(w.Name, f, AutoExtern)
		if err != nil {
			return nil, err
		}
		c.targets, cells, refs = append(c.targets, t), append(cells, t.feed.cell), append(refs, w.Value)
	}
	c.group, c.probe = cellbus.NewGroup(cells...), s.newProbe(refs...)
	return c, nil
}

func (c *commit) compute(s *PolydatState, values []value.Value) error {
	err := s.sync(c.probe)
	for i, w := range s.program.graph.Writes {
		if err == nil && c.targets[i].feed.ended.Load() {
			err = ErrEnded
		}
		if err == nil {
			err = s.eval(w.Value)
		}
		if err == nil {
			values[i], err = c.targets[i].heal(s.walker.Keep(w.Value.Slot()))
		}
		if err == nil && values[i].IsNone() {
			err = fmt.Errorf("shared '%s' keeps its value, since it cannot take the new one: %w", w.Name, ErrNone)
		}
	}
	return err
}

// Commit performs the write-throughs: the bindings whose names are outer shared cells. It evaluates them all from the
// old values and then writes them all or, on failure, none. No other write to those cells comes between. A value
// that comes out as None is the failure [ErrNone], since all that is computed from the cell would be None from then on.
func (s *PolydatState) Commit() error {
	if !s.program.WritesThrough() {
		return nil
	}
	if s.commit == nil {
		var err error
		if s.commit, err = s.newCommit(); err != nil {
			return err
		}
	}
	return s.commit.group.Commit(func(values []value.Value) error { return s.commit.compute(s, values) })
}
