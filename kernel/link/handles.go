package link

import (
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Handle is a value of a stanza's program that is no wire. A [HandleState] of that program reads or writes it.
type Handle struct {
	// Name is a capture's, a result's or a reply's name. For any other, it is what messages call the part.
	Name string
	Type kernel.Type
	// Judged, Awaited and Written say of a value in Taken or Captures that the verdict, Until, or a write-through depends on it.
	Judged, Awaited, Written bool

	ref   graph.Ref
	index int
}

// Default is the value of a capture before anything is captured.
func (h *Handle) Default() kernel.Value { return wrap(h.ref.Node.Values[0]) }

// Handles are the handles of one program. Those that it lacks are nil.
type Handles struct {
	Holes                            []*Handle
	Condition, Delay, Verdict, Until *Handle
	// Readings are the values that are recorded after a reply, in the order of their parts.
	Readings []*Handle
	// Steps are the holes, conditions and verdicts of a transaction's steps, and Loops its comprehensions, in the order of their parts.
	Steps []*Handle
	Loops []Traversal
	// Cycles is the length of the shortest cursor.
	Cycles *Handle
	// Taken are the program's captures from a reply. Results are what it binds from the reply for later ops.
	Taken, Results []*Handle
	// Captures are the values of earlier ops that it reads.
	Captures []*Handle
	// Writes names the shared wires that the program's own bindings, results and captures write.
	Writes []string
	// WritesShared and SetsControl say what a commit writes, the write-throughs that an op has from its phase included.
	WritesShared, SetsControl bool
	// JudgesOuter says that the verdict depends on more than the cycle, the reply and captures, and so perhaps on a cell.
	JudgesOuter bool
	// AfterReplyVaries says that the verdict, a result, a reading or a write depends on the cycle.
	AfterReplyVaries bool

	// replies are the parts of a reply that it reads.
	replies []*Handle
	holes   core.Results
	count   int
}

// HandlesOf resolves the handles of a program.
func HandlesOf(p *kernel.Program) *Handles {
	g, h := (*core.Program)(p).Graph(), &Handles{}
	h.Holes, h.replies, h.Results, h.Captures = h.addAll(g.Holes), h.addAll(g.Replies), h.addAll(g.Results), h.addAll(g.Captures)
	h.holes = (*core.Program)(p).NewResults(refsOf(h.Holes...)...)
	h.Condition, h.Delay, h.Verdict = h.add(g.Condition), h.add(g.Delay), h.add(g.Verdict)
	h.Taken, h.Until, h.Readings = h.addAll(g.Taken), h.add(g.Until), h.addAll(g.Readings)
	h.Steps, h.Loops = h.addAll(g.Steps), Traversals(p)
	h.Cycles = h.add(graph.Wire{Name: "cycles", Ref: g.Cycles})
	var written []graph.Ref
	for _, w := range g.Writes {
		h.WritesShared, h.SetsControl = h.WritesShared || !w.Control, h.SetsControl || w.Control
		if written = append(written, w.Value); !w.Inherited {
			h.Writes = append(h.Writes, w.Name)
		}
	}
	inWrites, inVerdict := graph.Inputs(written...), graph.Inputs(refsOf(h.Verdict)...)
	inUntil := graph.Inputs(refsOf(h.Until)...)
	for _, r := range slices.Concat(h.Taken, h.Captures) {
		r.Awaited = slices.Contains(inUntil, r.ref.Node)
		r.Written, r.Judged = slices.Contains(inWrites, r.ref.Node), slices.Contains(inVerdict, r.ref.Node)
	}
	h.JudgesOuter = slices.ContainsFunc(inVerdict, func(n *graph.Node) bool { return !n.Private && n.Kind != graph.Coordinate })
	afterReply := append(refsOf(slices.Concat(h.Results, h.Readings, []*Handle{h.Verdict, h.Until})...), written...)
	h.AfterReplyVaries = slices.ContainsFunc(afterReply, func(r graph.Ref) bool { return r.Node.Varies })
	return h
}

func (h *Handles) add(w graph.Wire) *Handle {
	if !w.Ref.OK() {
		return nil
	}
	h.count++
	return &Handle{Name: w.Name, Type: kernel.Type(w.Ref.Type()), ref: w.Ref, index: h.count - 1}
}

func (h *Handles) addAll(wires []graph.Wire) (handles []*Handle) {
	for _, w := range wires {
		handles = append(handles, h.add(w))
	}
	return handles
}

// Reply gives the handle of a part of the reply, or nil if the program does not read it.
func (h *Handles) Reply(name string) *Handle {
	if i := slices.IndexFunc(h.replies, func(r *Handle) bool { return r.Name == name }); i >= 0 {
		return h.replies[i]
	}
	return nil
}

func refsOf(handles ...*Handle) (refs []graph.Ref) {
	for _, h := range handles {
		if h != nil {
			refs = append(refs, h.ref)
		}
	}
	return refs
}
