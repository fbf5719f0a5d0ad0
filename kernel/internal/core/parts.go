package core

import (
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Graph is the program's sealed graph, which must not be changed.
func (p *Program) Graph() *graph.Graph { return p.graph }

// Reading is one state's way to some results that are no wires. After Sync, they all see one value of each cell.
type Reading struct {
	state *State
	// cells has no probe if no cell lies beneath the results.
	cells jointRead
}

// NewReading prepares to read some results of the state's program.
func (s *State) NewReading(refs ...graph.Ref) Reading {
	if len(s.linksOf(refs...)) == 0 {
		return Reading{state: s}
	}
	return Reading{s, newJointRead(s.newProbe(refs...))}
}

// Sync takes in the cells that have moved.
func (r Reading) Sync() error {
	if r.cells.probe == nil {
		return nil
	}
	return r.state.read(r.cells)
}

// Read evaluates one of the results. If arena is not nil, computed text is put at its end, and is good until the arena
// is reused.
func (r Reading) Read(ref graph.Ref, arena *[]byte) (value.Value, error) {
	w := &r.state.walker
	if err := w.Eval(ref.Node); err != nil {
		return value.Value{}, err
	}
	if arena != nil {
		return w.Lend(ref.Slot(), arena), nil
	}
	return w.Keep(ref.Slot()), nil
}

// Results is a fixed set of results of one program, resolved as the fields of a Row are.
type Results struct{ places []place }

// NewResults resolves some results of the program.
func (p *Program) NewResults(refs ...graph.Ref) (r Results) {
	for _, ref := range refs {
		r.places = append(r.places, p.placeOf(ref))
	}
	return r
}

// Append appends what Read gives for each of the results, in one call.
func (r Reading) Append(values []value.Value, results Results, arena *[]byte) ([]value.Value, error) {
	w := &r.state.walker
	for i := range results.places {
		p := &results.places[i]
		if p.staleIn(w) {
			if err := w.Walk(p.step); err != nil {
				return values, err
			}
		}
		switch t := w.Types[p.slot]; {
		case t.IsWord():
			values = append(values, value.Value{Type: t, Word: w.Words[p.slot]})
		case arena != nil:
			values = append(values, w.Lend(p.slot, arena))
		default:
			values = append(values, w.Keep(p.slot))
		}
	}
	return values, nil
}

// SetLane hands the state to the fiber that has the lane.
func (s *State) SetLane(lane counters.Lane) { s.walker.Fiber = uint64(lane) }

// SetPrivate writes an extern that each state has to itself.
func (s *State) SetPrivate(n *graph.Node, v value.Value) error {
	v, err := target{name: n.Wire, typ: n.Types[0]}.convert(v)
	if err == nil {
		s.walker.Write(n, v)
	}
	return err
}
