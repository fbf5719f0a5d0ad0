// Package cone is the cone walker that every row engine runs on. A pull evaluates the stale nodes beneath a result, and
// a write marks stale the nodes above a source. Engines differ only in the steps that they lower a graph to.
//
// A Plan is shared. It has a Step for each call, or for each Segment: a run of calls, found by Split, that an engine
// evaluates as one. A Walker is one goroutine's frame, with a valid bit for each node. A new cycle clears a mask of those
// bits, and a write follows the source's users.
//
// None costs nothing until a source holds it or a call may give it. Then the walker looks at each step's arguments, and
// takes a segment that reads None call by call.
package cone

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Bit is a place in a walker's valid bits. Mask may cover several nodes.
type Bit struct {
	Word int
	Mask uint64
}

// BitOf is the valid bit of a node.
func BitOf(n *graph.Node) Bit { return Bit{n.ID / 64, 1 << (n.ID % 64)} }

// Segment is a run of total, pure nodes in dependency order that an engine evaluates as one.
type Segment struct {
	Nodes []*graph.Node
	// Run evaluates all the nodes. It is called only when no value that they read is None.
	Run func(f *fn.Frame)
}

// Step is how some nodes get their values: one call, or a segment.
type Step struct {
	// needs are the calls that must be valid first, and reads the slots that may then hold None.
	needs []need
	reads []fn.Slot
	// mark covers the first nodes that the step makes valid, and marks the rest.
	mark  Bit
	marks []Bit
	// direct is a copy of the only entry of run.
	direct fn.Bound

	node *graph.Node
	run  []fn.Bound
	// lazy marks a choice outside a segment. It needs only its selectors, and then evaluates the arm that they choose.
	lazy bool

	segment Segment
	// members are the segment's nodes as single steps, for rows that hold None.
	members []*Step
	index   int
}

type need struct {
	Bit
	step *Step
}

// Plan is a lowered graph. It is immutable.
type Plan struct {
	graph *graph.Graph
	steps []*Step // by node ID; nil for a source
	// varying and volatile mask the nodes above a coordinate and above a volatile node.
	varying, volatile []uint64
	sources           []uint64
	segments          int
	// givesNone says that a call may give None although no source holds it, and absent counts the sources that start so.
	givesNone bool
	absent    int
	blank     fn.Frame
}

// NewPlan gives each call a step of its own, except those in the segments.
func NewPlan(g *graph.Graph, segments []Segment) *Plan {
	words := (len(g.Nodes) + 63) / 64
	p := &Plan{
		graph: g, steps: make([]*Step, len(g.Nodes)), segments: len(segments), blank: fn.NewFrame(g.Slots),
		varying: make([]uint64, words), volatile: make([]uint64, words), sources: make([]uint64, words),
	}
	var all []*Step
	for _, n := range g.Nodes {
		if s := p.add(n); s != nil {
			all = append(all, s)
		}
	}
	for i, segment := range segments {
		s := &Step{segment: segment, index: i}
		for _, n := range segment.Nodes {
			p.steps[n.ID].lazy = false
			s.members, s.marks = append(s.members, p.steps[n.ID]), mark(s.marks, n)
			p.steps[n.ID] = s
		}
		s.mark, s.marks = s.marks[0], s.marks[1:]
		all = append(all, s)
	}
	for _, s := range all {
		p.link(s)
	}
	return p
}

// StepOf is the step that evaluates a call, or nil for a source.
func (p *Plan) StepOf(n *graph.Node) *Step { return p.steps[n.ID] }

// Varying masks the valid bits that a new cycle clears. It must not be changed.
func (p *Plan) Varying() []uint64 { return p.varying }

// Straight gives the Run of the one segment that computes the results from sources alone, or nil if there is none such.
// Unless a walker is Careful, it may be run on its frame at any time, with no regard to the valid bits.
func (p *Plan) Straight(results []graph.Ref) func(*fn.Frame) {
	var only *Step
	for _, ref := range results {
		switch s := p.steps[ref.Node.ID]; {
		case s == nil:
		case len(s.needs) > 0 || only != nil && only != s:
			return nil
		default:
			only = s
		}
	}
	if only == nil {
		return nil
	}
	return only.segment.Run
}

func (p *Plan) add(n *graph.Node) *Step {
	bit := BitOf(n)
	copy(p.blank.Types[n.Slot:], n.Types)
	if n.Kind != graph.Call {
		p.sources[bit.Word] |= bit.Mask
		if n.Kind != graph.Coordinate {
			p.blank.Types[n.Slot] = value.None
		}
		for port, v := range n.Values {
			p.blank.Put(n.Slot+fn.Slot(port), v)
		}
		for _, t := range p.blank.Types[n.Slot:][:len(n.Types)] {
			p.absent += int(value.Bit(t == value.None))
		}
		return nil
	}
	p.givesNone = p.givesNone || n.Traits&fn.GivesNone != 0
	if n.Varies || p.graph.Stanza && n.Reaches&fn.Volatile != 0 {
		p.varying[bit.Word] |= bit.Mask
	}
	if n.Reaches&fn.Volatile != 0 {
		p.volatile[bit.Word] |= bit.Mask
	}
	s := &Step{node: n, mark: bit, lazy: n.Decl.Choice != nil}
	if n.Late == nil && !s.lazy {
		s.direct = n.Bind(n.Body)
		s.run = []fn.Bound{s.direct}
	}
	p.steps[n.ID] = s
	return s
}

func mark(marks []Bit, n *graph.Node) []Bit {
	bit := BitOf(n)
	if last := len(marks) - 1; last >= 0 && marks[last].Word == bit.Word {
		marks[last].Mask |= bit.Mask
		return marks
	}
	return append(marks, bit)
}

func (p *Plan) link(s *Step) {
	nodes := s.segment.Nodes
	if s.node != nil {
		nodes = []*graph.Node{s.node}
	}
	for _, n := range nodes {
		args := n.Args
		if s.lazy {
			args, _ = n.Split()
		}
		for _, a := range args {
			from := p.steps[a.Node.ID]
			if from == s {
				continue
			}
			if from != nil {
				s.needs = append(s.needs, need{BitOf(a.Node), from})
			}
			if v, ok := a.Literal(); a.Node.Kind != graph.Coordinate && (!ok || v.IsNone()) {
				s.reads = append(s.reads, a.Slot())
			}
		}
	}
	slices.Sort(s.reads)
	s.reads = slices.Compact(s.reads)
}
