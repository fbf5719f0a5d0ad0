package columns

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Nested fills columns with the child rows of several parents. What depends only on the parent is evaluated once for
// each, and copied to its children together with its mask, so a failure there counts only in a row that needs it.
type Nested struct {
	// Rows is the most child rows that one Run takes.
	Rows int

	parents, children *Runner
	// owners has the parent of each child row, as a row of the parents' runner.
	owners []int32
	count  int
}

// NewNested prepares the cones of the results, which hold no node with an Obstacle. The last of the coordinates counts
// the children, and the others identify the parent.
func NewNested(results []graph.Ref, coordinates []*graph.Node, bodyOf func(*graph.Node) fn.Body) *Nested {
	var ancestors, carried []graph.Ref
	for _, n := range coordinates[:len(coordinates)-1] {
		ancestors = append(ancestors, n.Result())
	}
	index := coordinates[len(coordinates)-1]
	ofChild, seen := map[*graph.Node]bool{index: true}, map[graph.Ref]bool{}
	carry := func(refs []graph.Ref) {
		for _, ref := range refs {
			if ref.Node.Varies && !ofChild[ref.Node] && !seen[ref] {
				seen[ref], carried = true, append(carried, ref)
			}
		}
	}
	for _, n := range graph.Cone(results, func(n *graph.Node) bool { return n.Varies }) {
		if slices.ContainsFunc(n.Args, func(a graph.Ref) bool { return ofChild[a.Node] }) {
			ofChild[n] = true
			carry(n.Args)
		}
	}
	carry(results)
	r := &Nested{parents: NewGiven(carried, ancestors, bodyOf), children: NewGiven(results, append(carried, index.Result()), bodyOf)}
	r.Rows = min(r.parents.Rows, r.children.Rows)
	r.owners = make([]int32, 0, r.Rows)
	return r
}

// Len is the number of child rows that have been added since the last Run.
func (r *Nested) Len() int { return len(r.owners) }

// Add adds the children of a parent from first on, at least one, and no more than Rows in all.
func (r *Nested) Add(parent []uint64, first uint64, children int) {
	for k, c := range r.parents.given {
		c.Words = append(c.Words[:r.count], parent[k])
	}
	at, index := len(r.owners), r.children.given[len(r.parents.results)]
	index.Words, r.owners = index.Words[:at+children], r.owners[:at+children]
	for i := range children {
		index.Words[at+i], r.owners[at+i] = first+uint64(i), int32(r.count)
	}
	r.count++
}

// Run evaluates the rows that have been added. Its error is like that of Runner.Fill.
func (r *Nested) Run(w *cone.Walker) error {
	owners, count := r.owners, r.count
	r.owners, r.count = r.owners[:0], 0
	r.parents.unmark()
	if err := r.parents.evaluate(w, count); err != nil {
		return err
	}
	r.children.unmark()
	for i, from := range r.parents.results {
		to := r.children.given[i]
		to.gather(from, owners)
		r.children.marked = r.children.marked || len(to.states) > 0
	}
	if err := r.children.evaluate(w, len(owners)); err != nil {
		return err
	}
	return r.children.publish()
}

// Column is where Run puts one of the results. It is nil for any other.
func (r *Nested) Column(result graph.Ref) *value.Column { return r.children.Column(result) }

// gather fills the column with the given rows of another, whose bytes it shares.
func (c *masked) gather(from *masked, rows []int32) {
	c.Words, c.Bytes, c.states, c.None = c.Words[:len(rows)], from.Bytes, c.states[:0], c.None[:0]
	for i, row := range rows {
		c.Words[i] = from.Words[row]
	}
	if len(from.states) > 0 {
		states := c.mask()
		for i, row := range rows {
			states[i] = from.states[row]
		}
		c.standIn()
	}
}
