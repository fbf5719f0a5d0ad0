package link

import (
	"fmt"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/check"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Outer is the scopes around a program. Package scopetree implements it.
type Outer interface {
	// Programs lists the programs of the scopes, from the parent outwards.
	Programs() []*kernel.Program
	// Lookup describes the closest wire of that name, and gives the program that has it, or nil.
	Lookup(name string) (kernel.Wire, *kernel.Program)
	// Materialize chooses the wiring for a name. It gives the zero Source if no scope binds it.
	Materialize(name string) (Source, error)
}

// Source is the wiring behind one wire of an inner scope: a copied value, or a cell. It is chosen while that scope is
// built, and never changes.
type Source struct{ source core.Source }

// Copy makes the source for a value that will not change.
func Copy(v kernel.Value) Source { return Source{core.Copy(unwrap(v))} }

// outerAdapter is an Outer in the types of package core.
type outerAdapter struct{ outer Outer }

func coreOuter(outer Outer) core.Outer {
	if outer == nil {
		return nil
	}
	return outerAdapter{outer}
}

func (o outerAdapter) Programs() (programs []*core.Program) {
	for _, p := range o.outer.Programs() {
		programs = append(programs, (*core.Program)(p))
	}
	return programs
}

func (o outerAdapter) Lookup(name string) (core.Wire, *core.Program) {
	w, p := o.outer.Lookup(name)
	return core.Wire{Name: w.Name, Type: value.Type(w.Type), Kind: graph.Role(w.Kind), Volatile: w.Volatile}, (*core.Program)(p)
}

func (o outerAdapter) Materialize(name string) (core.Source, error) {
	s, err := o.outer.Materialize(name)
	return s.source, err
}

// Instance is the live wires of one scope. It is safe for concurrent use. It has the methods of core.Instance, where they
// are documented; those here give them the types of package kernel.
type Instance struct{ *instance }

type instance = core.Instance

// Start makes the live wires of a scope that runs p. Outer may be nil. So may the snapshot, whose values take the place
// of those that the scope would work out for itself.
func Start(p *kernel.Program, bus *cellbus.Bus, outer Outer, snapshot []Plain) (Instance, error) {
	var values []value.Value
	if snapshot != nil {
		values = make([]value.Value, len(snapshot))
	}
	for i, plain := range snapshot {
		v, err := plain.Value()
		if err != nil {
			return Instance{}, err
		}
		values[i] = unwrap(v)
	}
	in, err := (*core.Program)(p).Start(bus, coreOuter(outer), values)
	return Instance{in}, err
}

// Snapshot has the values that the scope holds now and does not compute.
func (in Instance) Snapshot() ([]Plain, error) {
	values, err := in.instance.Snapshot()
	snapshot := make([]Plain, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		snapshot[i], err = PlainOf(wrap(values[i]))
	}
	return snapshot, err
}

// NewState makes a state for the fiber that has the lane, or for lane 0.
func (in Instance) NewState(lane counters.Lane) (*kernel.PolydatState, error) {
	s, err := in.instance.NewState(lane)
	return (*kernel.PolydatState)(s), err
}

// Pull reads a wire at the scope's own coordinates.
func (in Instance) Pull(name string) (kernel.Value, error) {
	v, err := in.instance.Pull(name)
	return wrap(v), err
}

// SetWire writes a visible shared cell, or an extern of the scope.
func (in Instance) SetWire(name string, x any) error {
	v, err := kernel.ValueOf(x)
	if err != nil {
		return fmt.Errorf("writing '%s': %w", name, err)
	}
	return in.instance.SetWire(name, unwrap(v))
}

// WritableType gives the type that SetWire takes for a name, or the error with which it would refuse any value.
func (in Instance) WritableType(name string) (kernel.Type, error) {
	t, err := in.instance.WritableType(name)
	return kernel.Type(t), err
}

// ParseValue reads a value of a type as [kernel.WithAssignment] does.
func ParseValue(text string, t kernel.Type) (kernel.Value, error) {
	v, err := check.Assigned(text, value.Type(t))
	return wrap(v), err
}

// Lookup describes a wire as an inner scope sees it.
func (in Instance) Lookup(name string) (kernel.Wire, bool) {
	w, ok := in.instance.Lookup(name)
	return wireOf(w), ok
}

// Cell gives the cell that carries a wire to inner scopes.
func (in Instance) Cell(name string) (Source, error) {
	s, err := in.instance.Cell(name)
	return Source{s}, err
}

// Notifier is a [cellbus.Cell] of a value that only package kernel can read.
type Notifier interface {
	Notify(ch chan<- struct{}) (stop func())
}

// Sources lists the cells whose writes can change what Pull gives for a name.
func (in Instance) Sources(name string) ([]Notifier, error) {
	return notifiers(in.instance.Sources(name))
}

// SourcesOf is Sources for a handle of the instance's program.
func (in Instance) SourcesOf(h *Handle) ([]Notifier, error) {
	return notifiers(in.instance.SourcesOf(h.ref))
}

func notifiers[C Notifier](cells []C, err error) ([]Notifier, error) {
	notifiers := make([]Notifier, len(cells))
	for i, c := range cells {
		notifiers[i] = c
	}
	return notifiers, err
}
