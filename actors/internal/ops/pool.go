package ops

import (
	"sync"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// wires are the values of one op for one reader. Each Bind writes afresh all that is a fiber's own in them.
type wires struct {
	state *kernel.PolydatState
	parts link.HandleState
}

func (op *Program) newWires(lane counters.Lane) (*wires, error) {
	st, err := op.Scope.NewLaneState(lane)
	if err != nil {
		return nil, err
	}
	return &wires{st, op.handles.In(st)}, nil
}

// pool has the wires of an op that no fiber is running.
type pool struct {
	mu   sync.Mutex
	idle []*wires
}

// ShareWires has fibers take turns with the op's wires, at the price of a lock, where each would have its own. It suits a
// phase of many ops, whose memory then does not grow with its concurrency. It must come before NewState.
func (op *Program) ShareWires() { op.pool = &pool{} }

// borrow gives back the wires of the fiber's last op, and takes some for this one.
func (s *State) borrow() (err error) {
	f := s.fiber
	if last := f.borrower; last != nil {
		last.pool.mu.Lock()
		last.pool.idle = append(last.pool.idle, last.wires)
		last.pool.mu.Unlock()
		last.wires, f.borrower = nil, nil
	}
	s.pool.mu.Lock()
	if n := len(s.pool.idle); n > 0 {
		s.wires, s.pool.idle = s.pool.idle[n-1], s.pool.idle[:n-1]
	}
	s.pool.mu.Unlock()
	if s.wires == nil {
		if s.wires, err = s.newWires(f.Lane); err != nil {
			return err
		}
	}
	f.borrower = s
	s.parts.SetLane(f.Lane)
	return nil
}

// Abandon keeps from other fibers the wires of an op that may have panicked.
func (f *Fiber) Abandon() { f.borrower = nil }
