package cellbus

import "sync/atomic"

// Watch is one reader's memory of the revisions behind a value that it has cached. It is for one goroutine at a time.
//
// To refresh the value: call Look, read the value, then call Accept. Since revisions are read before the value, a
// racing write costs a second refresh and is never lost.
type Watch struct {
	signals          []*Signal
	lastSeen, looked []uint64
}

// NewWatch watches the signals, from revision 0.
func NewWatch(signals ...*Signal) *Watch {
	n := len(signals)
	revisions := make([]uint64, 2*n)
	return &Watch{signals: signals, lastSeen: revisions[:n], looked: revisions[n:]}
}

// Look reads the revisions, and reports whether any has moved since the last Accept.
func (w *Watch) Look() (moved bool) {
	for i, s := range w.signals {
		w.looked[i] = s.Revision()
		moved = moved || w.looked[i] != w.lastSeen[i]
	}
	return moved
}

// Accept records the revisions of the last Look as seen.
func (w *Watch) Accept() { copy(w.lastSeen, w.looked) }

// Poll checks many watches at once. The zero Poll checks none.
type Poll struct {
	groups []pollGroup
	// only is set if there is just one cell, whose revision is cheaper to compare than its intent is to test.
	only pollCell
}

// pollGroup is the watched cells of one intent word.
type pollGroup struct {
	intent *intentWord
	mask   uint64
	cells  []pollCell
}

type pollCell struct {
	revision *atomic.Uint64
	lastSeen *uint64
}

// NewPoll prepares a poll of the watches.
func NewPoll(watches ...*Watch) Poll {
	var p Poll
	groupOf := map[*intentWord]int{}
	for _, w := range watches {
		for i, s := range w.signals {
			at, ok := groupOf[s.intent]
			if !ok {
				at, groupOf[s.intent] = len(p.groups), len(p.groups)
				p.groups = append(p.groups, pollGroup{intent: s.intent})
			}
			g := &p.groups[at]
			g.mask |= s.bit
			g.cells = append(g.cells, pollCell{&s.revision, &w.lastSeen[i]})
		}
	}
	if len(p.groups) == 1 && len(p.groups[0].cells) == 1 {
		p.only = p.groups[0].cells[0]
	}
	return p
}

// Only is for a reader that cannot afford a call. If the poll has just one cell, Moved is whether these two differ.
// Otherwise they are nil.
func (p *Poll) Only() (revision *atomic.Uint64, lastSeen *uint64) {
	return p.only.revision, p.only.lastSeen
}

// Moved reports whether Look would report a move for any of the watches. It takes no lock and writes nothing.
func (p *Poll) Moved() bool {
	if p.only.revision != nil {
		return p.only.revision.Load() != *p.only.lastSeen
	}
	for i := range p.groups {
		g := &p.groups[i]
		if g.intent.Load()&g.mask == 0 {
			continue
		}
		for _, c := range g.cells {
			if c.revision.Load() != *c.lastSeen {
				return true
			}
		}
	}
	return false
}
