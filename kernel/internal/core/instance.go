package core

import (
	"slices"
	"sync"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Instance is the live wires of one scope: its cells, its captured consts, and the owner's state, from which computed
// wires are broadcast. It is safe for concurrent use. After Release its calls return [ErrEnded].
//
// Locks are taken in this order: the writer locks of cells, instances from inner to outer, the value mutex of a cell.
type Instance struct {
	bus *cellbus.Bus
	// alone marks the instance behind Program.NewState, whose only state is the owner's.
	alone bool
	// restores marks one that starts from a snapshot.
	restores bool

	wiring *wiring

	mu         sync.Mutex
	owner      *State
	wireCells  []*wireCell
	broadcasts map[*port]*wireCell
	// advances moves with the owner's coordinates, once a broadcast depends on them.
	advances *wireCell
}

// locked runs f on the owner's state.
func locked[T any](in *Instance, f func(owner *State) (T, error)) (T, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.owner == nil {
		var zero T
		return zero, ErrEnded
	}
	return f(in.owner)
}

// NewState makes a state with the scope's cells and consts, and coordinates of its own. The lane is the number that
// the fiber has from [counters.Scope.TakeLane], or 0.
func (in *Instance) NewState(lane counters.Lane) (*State, error) {
	w, err := locked(in, func(owner *State) (*wiring, error) { return owner.wiring, nil })
	if err != nil {
		return nil, err
	}
	s := newState(w)
	s.walker.Fiber = uint64(lane)
	for _, slot := range w.inputs {
		s.attach(slot)
	}
	return s, nil
}

// SetInputs sets the scope's own coordinates, which inner scopes see through its computed wires.
func (in *Instance) SetInputs(coords ...uint64) error {
	_, err := locked(in, func(owner *State) (struct{}, error) {
		if owner.SetInputs(coords...); in.advances != nil {
			in.advances.cell.Store(value.Value{})
		}
		return struct{}{}, nil
	})
	return err
}

// Pull reads a wire at the scope's own coordinates.
func (in *Instance) Pull(name string) (value.Value, error) {
	return locked(in, func(owner *State) (value.Value, error) { return owner.Pull(name) })
}

// SetWire writes a visible shared cell, or an extern of the scope. Every reader sees it at its next read.
func (in *Instance) SetWire(name string, v value.Value) error {
	t, err := locked(in, func(owner *State) (target, error) { return owner.target(name) })
	if err != nil {
		return err
	}
	x, err := t.convert(v)
	if err != nil {
		return err
	}
	if t.wireCell == nil { // No other state shares this extern.
		_, err = locked(in, func(owner *State) (struct{}, error) { return struct{}{}, owner.write(t, x) })
		return err
	}
	return t.wireCell.store(in.wiring, x)
}

// WritableType gives the type that SetWire takes for a name, or the error with which it would refuse any value.
func (in *Instance) WritableType(name string) (value.Type, error) {
	t, err := locked(in, func(owner *State) (target, error) { return owner.target(name) })
	return t.typ, err
}

// Commit performs the scope's write-throughs, at its own coordinates.
func (in *Instance) Commit() error {
	c, err := locked(in, (*State).newCommit)
	if err != nil {
		return err
	}
	return c.group.Commit(func(values []value.Value) error {
		_, err := locked(in, func(owner *State) (struct{}, error) { return struct{}{}, c.compute(owner, values) })
		return err
	})
}

// Lookup describes a wire as an inner scope sees it. So an extern that is attached to a shared cell is Shared.
func (in *Instance) Lookup(name string) (Wire, bool) {
	w, err := locked(in, func(owner *State) (Wire, error) {
		p := owner.program.port(name)
		if p == nil {
			return Wire{}, ErrUnknownWire
		}
		w := p.Wire
		if f := owner.cellOf(p); f != nil && f.kind == sharedCell {
			w.Kind, w.Type = graph.SharedWire, f.typ
		}
		return w, nil
	})
	return w, err == nil
}

// Frozen reports whether a wire keeps one value for the life of the scope, so that inner scopes may copy it.
func (in *Instance) Frozen(name string) bool {
	frozen, _ := locked(in, func(owner *State) (bool, error) {
		p := owner.program.port(name)
		return p != nil && !p.ref.Node.Varies && p.ref.Node.Reaches&fn.Impure == 0 && len(owner.linksOf(p.ref)) == 0, nil
	})
	return frozen
}

// Cell gives the cell that carries a wire to inner scopes: the shared or extern cell behind it, or else a broadcast
// cell, which is made on first use.
func (in *Instance) Cell(name string) (Source, error) {
	return locked(in, func(owner *State) (Source, error) {
		p := owner.program.port(name)
		if p == nil {
			return Source{}, unknownWire(name, namesOf(owner.program))
		}
		f := owner.cellOf(p)
		if f == nil || f.kind != sharedCell && (f.typ != p.Type || hasDefault(p.ref.Node) && !owner.links[p.ref.Node].own) {
			f = in.broadcast(p)
		}
		return Source{bound: true, wireCell: f}, nil
	})
}

func hasDefault(n *graph.Node) bool { return n.Kind == graph.Extern && !n.Values[0].IsNone() }

// writtenBeneath lists, once each, the cells whose writes can change a wire of the scope.
func (in *Instance) writtenBeneath(p *port) []*wireCell {
	cells, _ := writtenBeneath(in.owner.linksOf(p.ref))
	if p.ref.Node.Varies {
		if in.advances == nil {
			in.advances = &wireCell{cell: cellbus.New(in.bus, value.Value{}), kind: coordinatesCell}
		}
		cells = append(cells, in.advances)
	}
	return cells
}

// Sources lists the cells whose writes can change what Pull gives for a name.
func (in *Instance) Sources(name string) ([]*cellbus.Cell[value.Value], error) {
	wireCells, err := locked(in, func(owner *State) ([]*wireCell, error) {
		if p := owner.program.port(name); p != nil {
			return in.writtenBeneath(p), nil
		}
		source, err := owner.outerSource(name)
		if source.wireCell == nil {
			return nil, err
		}
		return source.wireCell.beneath, nil
	})
	return cellsOf(wireCells), err
}

// SourcesOf lists the cells whose writes can change a value of the scope's program, at the same coordinates.
func (in *Instance) SourcesOf(ref graph.Ref) ([]*cellbus.Cell[value.Value], error) {
	wireCells, err := locked(in, func(owner *State) ([]*wireCell, error) {
		cells, _ := writtenBeneath(owner.linksOf(ref))
		return cells, nil
	})
	return cellsOf(wireCells), err
}

func cellsOf(wireCells []*wireCell) []*cellbus.Cell[value.Value] {
	cells := make([]*cellbus.Cell[value.Value], len(wireCells))
	for i, f := range wireCells {
		cells[i] = f.cell
	}
	return cells
}

func (in *Instance) broadcast(p *port) *wireCell {
	if f := in.broadcasts[p]; f != nil {
		return f
	}
	f := in.newCell(p.Name, p.Type, broadcastCell, value.Value{})
	f.beneath = in.writtenBeneath(p)
	f.volatile = p.Volatile || slices.ContainsFunc(in.owner.linksOf(p.ref), func(l *link) bool { return l.wireCell.volatile })
	f.refresh = func() (value.Value, error) {
		return locked(in, func(owner *State) (value.Value, error) {
			v, err := owner.pull(p)
			fault.Pause("broadcast: pulled")
			if old, _ := f.cell.Load(); err == nil && old != v {
				f.cell.Store(v)
			}
			return v, err
		})
	}
	if in.broadcasts == nil {
		in.broadcasts = map[*port]*wireCell{}
	}
	in.broadcasts[p] = f
	return f
}

// Release drops the scope's wires. Its inner scopes and fibers should have ended first.
func (in *Instance) Release() {
	in.wiring.end() // This and seal take the writer locks of cells, which come before the lock of the instance.
	in.mu.Lock()
	wireCells := in.wireCells
	if in.advances != nil { // This sends the readers of broadcasts to the owner, where they learn that it has ended.
		in.advances.cell.Store(value.Value{})
	}
	in.owner, in.wireCells, in.broadcasts = nil, nil, nil
	in.mu.Unlock()
	for _, f := range wireCells {
		f.seal()
	}
	in.bus.Close()
	for _, f := range wireCells {
		f.end()
	}
}

func (in *Instance) released() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.owner == nil
}
