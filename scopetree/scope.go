// Package scopetree nests programs as scopes, without goroutines.
//
// The root is the parameter scope. A child is made only by its parent, sees every wire of every ancestor, and ends no
// later than its parent. Reading an outer wire gives what its owner would return at that moment. Only a shared wire
// can be written from inside.
//
// [NewRoot] makes the root, and [Scope.Child] compiles and starts a scope beneath another. To start one program many
// times, call [Scope.Prepare] once and then [Scope.Spawn]. Each goroutine that evaluates a scope's wires takes a state
// of its own from [Scope.NewState]. Package actors builds on this tree, and adds the goroutines.
package scopetree

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

var (
	// ErrEnded marks the use of a scope after End.
	ErrEnded = kernel.ErrEnded
	// ErrDuplicateChild marks a name that a live child of the same parent has already.
	ErrDuplicateChild = errors.New("duplicate child")
)

// Scope is a started program and its place in the tree. It is safe for concurrent use.
type Scope struct {
	parent  *Scope
	name    string
	program *kernel.Program
	options []kernel.Option
	coords  []Coordinate
	// role is set for an unnamed scope, which adds nothing to a path. A Wiring shows the role in place of a name.
	role string
	// sweep is set if the scope is an activation of that traversal. Its parent does not list it among its children.
	sweep    *Sweep
	bus      *cellbus.Bus
	instance link.Instance
	// params are those of the root, as the host gave them.
	params map[string]any

	mu       sync.Mutex
	children map[string]*Scope
	ended    bool
	end      sync.Once
}

// NewRoot makes the parameter scope, with a const for each parameter. The options hold for all scopes beneath it.
func NewRoot(params map[string]any, opts ...kernel.Option) (*Scope, error) {
	p, err := kernel.Compile("", link.WithOuter(nil, opts...), link.WithConsts(params))
	if err != nil {
		return nil, err
	}
	s := &Scope{program: p, options: slices.Clone(opts), bus: cellbus.NewBus(), params: maps.Clone(params)}
	if s.instance, err = link.Start(p, s.bus, nil, nil); err != nil {
		return nil, err
	}
	return s, nil
}

// Prepared is a compiled child, which can be started many times.
type Prepared struct {
	program  *kernel.Program
	options  []kernel.Option
	coords   []Coordinate
	snapshot []link.Plain
	role     string
}

// Standalone prepares a program that was compiled by itself. Only its declared externs read the outer scopes.
func Standalone(p *kernel.Program) *Prepared { return &Prepared{program: p} }

// Unnamed gives the same child as a layer that adds nothing to a path, and has the given role. It still takes its name
// among its parent's children, and so keeps that name for a scope beneath it.
func (p *Prepared) Unnamed(role string) *Prepared {
	unnamed := *p
	unnamed.role = role
	return &unnamed
}

// IsUnnamed reports whether the scope adds nothing to a path.
func (s *Scope) IsUnnamed() bool { return s.role != "" }

// Twin gives a second handle on the same wires, with its own children and counters. It is for starting children as a
// trial, which the real tree and its metrics should not show. Do not end it, since that would release the shared wires.
func (s *Scope) Twin() *Scope {
	return &Scope{
		parent: s.parent, name: s.name, program: s.program, options: s.options, coords: s.coords, role: s.role,
		bus: cellbus.NewBus(), instance: s.instance, params: s.params,
	}
}

// Prepare compiles a child against the wires that this scope sees. The options hold for all scopes beneath it too.
func (s *Scope) Prepare(src string, opts ...kernel.Option) (*Prepared, error) {
	options := append([]kernel.Option{link.WithOuter(view{scope: s}, s.options...)}, opts...)
	p, err := kernel.Compile(src, options...)
	if s.hasEnded() {
		return nil, ErrEnded
	}
	if err != nil {
		return nil, err
	}
	return &Prepared{program: p, options: options}, nil
}

// Spawn starts a prepared child: it connects the outer wires that the child reads, and then evaluates its consts.
func (s *Scope) Spawn(name string, p *Prepared) (*Scope, error) {
	if name == "" || strings.Contains(name, "/") || !utf8.ValidString(name) {
		return nil, fmt.Errorf("bad scope name %q: it must be text, not empty and without a '/'", name)
	}
	if p == nil || p.program == nil {
		return nil, fmt.Errorf("scope %s: nothing was prepared", name)
	}
	child := &Scope{parent: s, name: name, program: p.program, options: p.options, coords: p.coords, role: p.role}
	if child.IsUnnamed() {
		name = ""
	}
	child.bus = s.bus.Child(name)
	if p.options == nil {
		child.options = s.options
	}
	err := p.checkCoordinates()
	if err == nil {
		child.instance, err = link.Start(p.program, child.bus, view{s, p.coords}, p.snapshot)
	}
	if err == nil {
		fault.Pause("spawn: started")
		if err = s.adopt(child); err != nil {
			child.instance.Release()
		}
	}
	switch {
	case err == nil:
		return child, nil
	case s.hasEnded():
		return nil, ErrEnded
	default:
		return nil, fmt.Errorf("scope %s: %w", path.Join(s.Path(), child.name), err)
	}
}

func (s *Scope) adopt(child *Scope) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended:
		return ErrEnded
	case s.children[child.name] != nil:
		return fmt.Errorf("%w: a scope of that name is still live", ErrDuplicateChild)
	case s.children == nil:
		s.children = map[string]*Scope{}
	}
	s.children[child.name] = child
	return nil
}

// Child is Prepare and then Spawn.
func (s *Scope) Child(name, src string, opts ...kernel.Option) (*Scope, error) {
	p, err := s.Prepare(src, opts...)
	if err != nil {
		return nil, err
	}
	return s.Spawn(name, p)
}

// End ends the children, innermost first, and then releases the scope's wires.
func (s *Scope) End() error {
	err := ErrEnded
	s.end.Do(func() {
		s.mu.Lock()
		children := s.children
		s.ended, s.children = true, nil
		s.mu.Unlock()
		for _, child := range children {
			_ = child.End() // It may have ended by itself meanwhile.
		}
		fault.Pause("end: children ended")
		s.instance.Release()
		if p := s.parent; p != nil && s.sweep == nil {
			p.mu.Lock()
			delete(p.children, s.name)
			p.mu.Unlock()
		}
		err = nil
	})
	return err
}

func (s *Scope) hasEnded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

// Path names the scope from the root, as in /load/insert. The root is /.
func (s *Scope) Path() string {
	var names []string
	for ; s.parent != nil; s = s.parent {
		if !s.IsUnnamed() {
			names = append(names, s.name)
		}
	}
	slices.Reverse(names)
	return "/" + strings.Join(names, "/")
}

// Lookup describes the closest wire of that name, of this scope or of an ancestor.
func (s *Scope) Lookup(name string) (kernel.Wire, bool) {
	_, w, ok := view{scope: s}.closest(name)
	return w, ok
}

// IsConst reports whether a wire is a const where it is declared, whichever scopes read it on the way.
func (s *Scope) IsConst(name string) bool {
	owner, w := s.declaration(name)
	return owner != nil && w.Kind == kernel.Const
}

// Duration gives a parameter that the host gave as a [time.Duration], unless a nearer scope has the name. Its wire holds
// nanoseconds, and so has lost the unit.
func (s *Scope) Duration(name string) (d time.Duration, ok bool) {
	if owner, _ := s.declaration(name); owner != nil {
		d, ok = owner.params[name].(time.Duration)
	}
	return d, ok
}

// Program is the scope's compiled program.
func (s *Scope) Program() *kernel.Program { return s.program }

// NewState makes a state for one goroutine. It has the scope's cells and consts, and coordinates of its own.
func (s *Scope) NewState() (*kernel.PolydatState, error) { return s.NewLaneState(0) }

// NewLaneState is NewState for the fiber that has the lane.
func (s *Scope) NewLaneState(lane counters.Lane) (*kernel.PolydatState, error) {
	return s.instance.NewState(lane)
}

// Bus is the bus of the scope's cells.
func (s *Scope) Bus() *cellbus.Bus { return s.bus }

// SetInputs sets the scope's own coordinates.
func (s *Scope) SetInputs(coords ...uint64) error { return s.instance.SetInputs(coords...) }

// Pull reads a wire of the scope or of an ancestor.
func (s *Scope) Pull(name string) (kernel.Value, error) { return s.instance.Pull(name) }

// Sources lists the cells whose writes can change what Pull gives for a name: the shared wires, externs and coordinates
// beneath it, in this scope and in its ancestors. A constant has none. A volatile wire also changes with no write.
func (s *Scope) Sources(name string) ([]link.Notifier, error) { return s.instance.Sources(name) }

// SourcesOf is Sources for a handle of the scope's program.
func (s *Scope) SourcesOf(h *link.Handle) ([]link.Notifier, error) { return s.instance.SourcesOf(h) }

// Names lists the names of the wires of this scope and of its ancestors, sorted.
func (s *Scope) Names() (names []string) {
	for _, p := range (view{scope: s}).Programs() {
		for _, w := range p.Wires() {
			names = append(names, w.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { _, seen := s.Lookup(name); return !seen })
}

// SetWire writes an extern of the scope, or a visible shared cell. States and children see it at their next read.
func (s *Scope) SetWire(name string, v any) error { return s.instance.SetWire(name, v) }

// WritableType gives the type that SetWire takes for a name, or the error with which it would refuse any value.
func (s *Scope) WritableType(name string) (kernel.Type, error) { return s.instance.WritableType(name) }

// Commit performs the scope's write-throughs once, at its own coordinates.
func (s *Scope) Commit() error { return s.instance.Commit() }
