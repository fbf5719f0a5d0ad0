package core

import (
	"errors"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// triesWithoutLocks is how often a joint read is tried before it holds off the writers.
const triesWithoutLocks = 4

// errOnlyLocking ends a commit that was begun only for its locks.
var errOnlyLocking = errors.New("nothing to write")

// jointRead loads the cells beneath several wires so that all of them see one value of each cell. A probe alone does not:
// it may load an outer extern, and then a broadcast that was computed from a later value of that extern.
type jointRead struct {
	*probe
	// repeated polls the cells that are reached in more than one way, and is nil if there are none.
	repeated *cellbus.Watch
	writers  *cellbus.Group[value.Value]
}

func newJointRead(p *probe) jointRead {
	_, repeated := writtenBeneath(p.links)
	if len(repeated) == 0 {
		return jointRead{probe: p}
	}
	var cells []*cellbus.Cell[value.Value]
	for _, f := range repeated {
		if f.kind != coordinatesCell { // That one is written under its scope's lock, which a broadcast needs.
			cells = append(cells, f.cell)
		}
	}
	return jointRead{p, cellbus.NewWatch(signalsOf(repeated)...), cellbus.NewGroup(cells...)}
}

// read must not be called with the lock of a cell or of an instance held.
func (s *State) read(r jointRead) error {
	if r.repeated == nil {
		return s.sync(r.probe)
	}
	for tries := 1; ; tries++ {
		var quiet bool
		var err error
		if tries <= triesWithoutLocks {
			quiet, err = s.tryRead(r)
		} else {
			_ = r.writers.Commit(func([]value.Value) error { quiet, err = s.tryRead(r); return errOnlyLocking })
		}
		if quiet || err != nil {
			return err
		}
	}
}

// tryRead reports whether no repeated cell was written while it loaded the cells.
func (s *State) tryRead(r jointRead) (quiet bool, err error) {
	r.repeated.Look()
	r.repeated.Accept()
	err = s.sync(r.probe)
	return !r.repeated.Look(), err
}
