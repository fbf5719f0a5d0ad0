package core

import (
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/columns"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// errOneByOne says that some activations must be started one by one, which finds the one at fault if there is one.
var errOneByOne = errors.New("the activations cannot share columns")

// Part is the cycles of one activation from First up to End. Its record starts at Record.
type Part = struct {
	Record     int
	First, End uint64
}

// lifted evaluates results of a body for rows of several activations. It runs a copy of the body's graph in which what
// differs between activations varies as the cycle does. The rest comes from the state of any one activation.
type lifted struct {
	state  *State
	runner *columns.Runner
	// copies has, by node ID, the result that stands for the node's first.
	copies []graph.Ref
	given  []field
	strict []graph.Ref
}

// lift takes the given nodes from records, and works out any other const from its expression.
func lift(s *State, a *across, given []field, results []graph.Ref) *lifted {
	g := s.program.graph
	l := &lifted{state: s, copies: make([]graph.Ref, len(g.Nodes))}
	cycle := &graph.Node{Kind: graph.Coordinate, Types: []value.Type{value.U64}, Varies: true}
	places := map[*graph.Node]int{}
	for _, f := range given {
		places[f.node] = f.place
	}
	for _, n := range g.Nodes {
		c := *n
		c.Varies, c.Args = true, l.copiesOf(n.Args)
		switch place, isGiven := places[n]; {
		case n.Kind == graph.Coordinate:
			l.copies[n.ID] = cycle.Result()
		case !n.Varies && !a.differs[n.ID]:
			l.copies[n.ID] = n.Result()
		case isGiven:
			l.copies[n.ID], l.given = c.Result(), append(l.given, field{&c, place})
		case n.Kind == graph.Captured:
			l.copies[n.ID] = l.copyOf(n.Init)
		default:
			c.Body, c.Late = s.wiring.late.Body(n), nil
			l.copies[n.ID] = c.Result()
		}
	}
	var leaves []graph.Ref
	for _, f := range l.given {
		leaves = append(leaves, f.node.Result())
	}
	l.runner = columns.NewGiven(l.copiesOf(results), append(leaves, cycle.Result()), s.wiring.late.Body)
	return l
}

func (l *lifted) copyOf(r graph.Ref) graph.Ref {
	c := l.copies[r.Node.ID]
	c.Port += r.Port
	return c
}

func (l *lifted) copiesOf(refs []graph.Ref) []graph.Ref {
	copies := slices.Clone(refs)
	for i, r := range refs {
		copies[i] = l.copyOf(r)
	}
	return copies
}

func (l *lifted) column(r graph.Ref) *value.Column { return l.runner.Column(l.copyOf(r)) }

// fill evaluates the parts, which have that many rows between them.
func (l *lifted) fill(records []value.Value, parts []Part, rows int) error {
	for i, f := range l.given {
		if err := spread(l.runner.Given(i), f, records, parts, rows); err != nil {
			return err
		}
	}
	cycles := l.runner.Given(len(l.given))
	cycles.Words = cycles.Words[:0]
	for _, p := range parts {
		for cycle := p.First; cycle < p.End; cycle++ {
			cycles.Words = append(cycles.Words, cycle)
		}
	}
	if err := l.runner.Run(&l.state.walker, rows); err != nil {
		return err
	}
	for _, r := range l.strict {
		if slices.Contains(l.column(r).None, true) {
			return errOneByOne
		}
	}
	return nil
}

// spread repeats one field of each record down the rows of its part. It gives up on a value that the start of a scope
// would convert, or replace with a default.
func spread(c *value.Column, f field, records []value.Value, parts []Part, rows int) error {
	t := f.node.Types[0]
	plain := true
	for _, p := range parts {
		switch got := records[p.Record+f.place].Type; {
		case got == t:
		case got == value.None && f.node.Kind != graph.Extern, got != value.None && got != value.Handle && t == value.Dyn:
			plain = false
		default:
			return errOneByOne
		}
	}
	c.Reset()
	if plain && t.IsWord() {
		words, row := c.Words[:rows], 0
		for _, p := range parts {
			for word, end := records[p.Record+f.place].Word, row+int(p.End-p.First); row < end; row++ {
				words[row] = word
			}
		}
		c.Words = words
		return nil
	}
	for _, p := range parts {
		for v, cycle := records[p.Record+f.place], p.First; cycle < p.End; cycle++ {
			if c.Push(v); len(c.Bytes) > value.MaxArena {
				return value.ErrArenaFull
			}
		}
	}
	return nil
}
