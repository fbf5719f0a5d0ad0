//go:build linux && amd64 && !purego

package native

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/closure"
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const (
	// maxCalls bounds the time spent assembling one program.
	maxCalls = 4096
	// maxArgs keeps a run of machine code short, since the runtime cannot preempt it.
	maxArgs = 64
)

// run is a part of a segment: all machine code, which starts at offset, or all closures.
type run struct {
	nodes  []*graph.Node
	native bool
	offset int
}

// Lower makes the plan. After an error the graph is unchanged, and can go to the closure engine.
func Lower(g *graph.Graph, mapper Mapper) (*cone.Plan, error) {
	reasons, split := Reasons(g), cone.Split(g, closure.Eligible)
	runs := make([][]run, len(split))
	var e emitter
	for i, nodes := range split {
		runs[i] = gather(nodes, reasons)
		for j, r := range runs[i] {
			if r.native {
				runs[i][j].offset = e.function(r.nodes)
			}
		}
	}
	m := new(mapping)
	if len(e.code) > 0 {
		if err := m.load(e.code, mapper); err != nil {
			return nil, err
		}
	}
	segments := make([]cone.Segment, len(split))
	for i, nodes := range split {
		segments[i] = cone.Segment{Nodes: nodes, Run: join(runs[i], m)}
	}
	return cone.NewPlan(g, segments), nil
}

// gather orders a segment into as few runs as its dependencies allow, since entering machine code has a price.
func gather(nodes []*graph.Node, reasons []Reason) []run {
	var runs []run // The even ones are native.
	place := make(map[*graph.Node]int, len(nodes))
	for _, n := range nodes {
		at := 0
		for _, a := range n.Args {
			at = max(at, place[a.Node])
		}
		if (at%2 == 0) != (reasons[n.ID] == Lowered) {
			at++
		}
		for len(runs) <= at {
			runs = append(runs, run{native: len(runs)%2 == 0})
		}
		place[n], runs[at].nodes = at, append(runs[at].nodes, n)
	}
	return slices.DeleteFunc(runs, func(r run) bool { return r.nodes == nil })
}

func join(runs []run, m *mapping) func(*fn.Frame) {
	parts := make([]func(*fn.Frame), len(runs))
	for i, r := range runs {
		if r.native {
			parts[i] = m.entry(r.offset)
		} else {
			parts[i] = closure.StraightLine(r.nodes)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return func(f *fn.Frame) {
		for _, part := range parts {
			part(f)
		}
	}
}

// Reasons says of each call, by node ID, whether Lower makes it machine code, or why not.
func Reasons(g *graph.Graph) []Reason {
	reasons, lowered := make([]Reason, len(g.Nodes)), 0
	for _, n := range g.Nodes {
		if n.Kind != graph.Call {
			continue
		}
		if reasons[n.ID] = reason(n); reasons[n.ID] == Lowered {
			if lowered++; lowered > maxCalls {
				reasons[n.ID] = PastLimit
			}
		}
	}
	return reasons
}

func reason(n *graph.Node) Reason {
	switch {
	case n.Traits&fn.Impure != 0:
		return Observable
	case n.Traits != 0:
		return HandlesNone
	case n.Late != nil:
		return LateConstants
	case slices.ContainsFunc(n.Args, func(a graph.Ref) bool { return !a.Type().IsWord() }),
		slices.ContainsFunc(n.Types, func(t value.Type) bool { return !t.IsWord() }):
		return Spans
	case !closure.Eligible(n):
		return MayFail
	case loweringOf(n) == nil:
		return NoLowering
	case len(n.Args) > maxArgs:
		return PastLimit
	default:
		return Lowered
	}
}
