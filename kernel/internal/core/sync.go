package core

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/pdrun/pdrun/cellbus"
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// link ties one of a state's input slots to a cell.
type link struct {
	input
	watch *cellbus.Watch
	// unnamed marks a link to an outer wire that the program does not name. It has no slot, and keeps the value itself.
	unnamed bool
	// loaded says that the slot has been filled, and revision is the cell's at that time.
	loaded        bool
	revision      uint64
	invalidations *counters.Count
}

// probe is the check for changes from outside that comes before a read of some cones.
type probe struct {
	poll  cellbus.Poll
	links []*link
	// expires says that the cones hold a volatile node.
	expires bool
	// settled says that the poll alone can tell whether the cones are current.
	settled bool
	// revision and lastSeen are set while the probe is settled and polls just one cell.
	revision *atomic.Uint64
	lastSeen *uint64
}

func (s *State) attach(slot input) {
	if slot.own {
		Put(&s.private, slot.node, true)
	}
	if slot.wireCell == nil {
		// Capturing an earlier const may have run a segment that reads this slot ahead of time.
		s.walker.Write(slot.node, slot.value)
		return
	}
	if s.links == nil {
		s.links, s.probes = map[*graph.Node]*link{}, make([]*probe, len(s.program.ports))
	}
	s.generation++
	s.links[slot.node] = &link{input: slot, watch: cellbus.NewWatch(signalsOf(slot.wireCell.beneath)...)}
}

// cellOf is the cell that a wire reads directly, or nil. A computed wire that is only another name for it has none.
func (s *State) cellOf(p *port) *wireCell {
	if l := s.links[p.ref.Node]; l != nil && p.Kind != graph.ComputedWire {
		return l.wireCell
	}
	return nil
}

func (s *State) linksOf(refs ...graph.Ref) []*link {
	if len(s.links) == 0 {
		return nil
	}
	var links []*link
	for _, n := range graph.Inputs(refs...) {
		if l := s.links[n]; l != nil {
			links = append(links, l)
		}
	}
	return links
}

// writtenBeneath lists, once each, the written cells that the links depend on, and those among them that more than one
// of the links depends on.
func writtenBeneath(links []*link) (all, repeated []*wireCell) {
	seen := map[*wireCell]int{}
	for _, l := range links {
		for _, f := range l.wireCell.beneath {
			switch seen[f]++; seen[f] {
			case 1:
				all = append(all, f)
			case 2:
				repeated = append(repeated, f)
			}
		}
	}
	return all, repeated
}

// expires reports whether each read of the results must evaluate a volatile node again.
func (s *State) expires(refs []graph.Ref) bool {
	return !s.program.graph.Stanza && slices.ContainsFunc(refs, isVolatile)
}

func (s *State) newProbe(refs ...graph.Ref) *probe {
	return probeOf(s.linksOf(refs...), s.expires(refs))
}

func probeOf(links []*link, expires bool) *probe {
	watches := make([]*cellbus.Watch, len(links))
	for i, l := range links {
		watches[i] = l.watch
	}
	return &probe{poll: cellbus.NewPoll(watches...), links: links, expires: expires}
}

// sync starts a read: it reloads the cells that have moved, and marks stale what depends on them or is volatile.
func (s *State) sync(p *probe) error {
	if p.settled && !p.poll.Moved() {
		return nil
	}
	settled := !p.expires
	for _, l := range p.links {
		settled = settled && !l.wireCell.volatile
		if l.watch.Look() || !l.loaded || l.wireCell.volatile {
			if err := s.reload(l); err != nil {
				return fmt.Errorf("wire '%s': %w", l.node.Wire, err)
			}
		}
	}
	if settled {
		p.revision, p.lastSeen = p.poll.Only()
	}
	if p.settled = settled; p.expires {
		s.walker.Expire()
	}
	return nil
}

func (s *State) reload(l *link) error {
	fault.Pause("reload: revision read")
	v, revision, err := l.wireCell.read()
	fault.Pause("reload: value read")
	if err == nil {
		v, err = adapt.Whole(v, l.node.Types[0])
	}
	if err != nil {
		return err
	}
	if v.IsNone() && !l.own && l.wireCell.kind != sharedCell && l.node.Kind == graph.Extern {
		v = l.node.Values[0] // None outside means "not bound here".
	}
	l.watch.Accept()
	if l.loaded && revision != l.revision {
		if l.invalidations == nil {
			l.invalidations = l.wireCell.invalidations.In(counters.Lane(s.walker.Fiber))
		}
		l.invalidations.Add(1)
	}
	l.loaded, l.revision = true, revision
	if l.unnamed {
		l.value = v
	} else {
		s.walker.Write(l.node, v)
	}
	return nil
}
