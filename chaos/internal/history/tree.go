package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/chaos/internal/round"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// topSource has a cell of each kind, and the counters. Nothing writes zero: it makes a cone watch a second cell, and
// only then does a poll go by intent bits.
const topSource = `
shared word := 0
shared text := "0,"
extern knob: u64 = 0
place := cycle + 0
shared zero := 0
shared updates := 0
shared commits := 0
shared doubles := 0
shared rows := 0
`

type cellKind int

const (
	sharedWord cellKind = iota
	sharedText
	extern
	coordinate
)

// cell is something that can be written. It starts at 0.
type cell struct {
	name string
	kind cellKind
}

// view is a wire whose value is that of a cell, plus an offset.
type view struct {
	wire   string
	cell   cell
	offset uint64
}

// node is a scope, with what it can see.
type node struct {
	*actors.Scope
	round *round.Round
	cells []cell
	views []view
	// doomed says that the scope or an ancestor will be ended under load.
	doomed bool
}

// spell writes a number as text of varying length, so that a mix of two values is not a value.
func spell(x uint64) string { return strings.Repeat(fmt.Sprint(x, ","), int(x%5)+1) }

// unspell gives torn text a number that is never written.
func unspell(text string) uint64 {
	first, _, _ := strings.Cut(text, ",")
	if x, err := strconv.ParseUint(first, 10, 64); err == nil && spell(x) == text {
		return x
	}
	return 1 << 63
}

func (r *play) plantTop(root *actors.Scope) (*node, error) {
	n := &node{round: r.Round, cells: []cell{{"word", sharedWord}, {"text", sharedText}, {"knob", extern}, {"place", coordinate}}}
	for _, c := range n.cells {
		n.views = append(n.views, view{wire: c.name, cell: c})
	}
	var err error
	n.Scope, err = root.Child("top", topSource, r.Engine(), kernel.WithFunc("chaos_unspell", unspell))
	return n, err
}

// grow adds a scope with the given bindings, perhaps a cell, and pairs of sibling wires over what its parent sees.
// Those over an ancestor's computed wires read through broadcast cells.
func (n *node) grow(rng *rand.Rand, name, bindings string) (*node, error) {
	child := &node{round: n.round, cells: slices.Clone(n.cells), views: slices.Clone(n.views), doomed: n.doomed}
	var src strings.Builder
	if rng.IntN(4) == 0 {
		c := cell{name + "_cell", sharedWord}
		child.cells, child.views = append(child.cells, c), append(child.views, view{wire: c.name, cell: c})
		fmt.Fprintf(&src, "shared %s := 0\n", c.name)
	}
	for i := range 1 + rng.IntN(3) {
		from := round.Pick(rng, child.views...)
		operand, stem := from.wire, fmt.Sprintf("%s_%d", name, i)
		if from.wire == "text" {
			operand = "chaos_unspell(text)"
		}
		fmt.Fprintf(&src, "%s := %s\n", stem, fmt.Sprintf(round.Pick(rng, "%s + 1", "chaos_jolt(%s) + 1", "%s + zero + 1"), operand))
		for k := range uint64(2) {
			sibling := view{fmt.Sprintf("%s_%d", stem, k), from.cell, from.offset + 1 + k + 2}
			child.views = append(child.views, sibling)
			fmt.Fprintf(&src, "%s := %s + %d\n", sibling.wire, stem, k+2)
		}
	}
	var err error
	child.Scope, err = n.Child(name, src.String()+bindings, n.round.EngineOf(rng))
	return child, err
}
