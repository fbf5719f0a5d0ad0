package comprehension

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// axis is a part of the tuple that is addressed by position: one sequence, or else whatever fill writes.
type axis struct {
	sequence
	slot int
	typ  value.Type
	fill func(tuple []value.Value, i uint64)
}

func (a *axis) set(tuple []value.Value, i uint64) {
	if a.fill != nil {
		a.fill(tuple, i)
	} else {
		tuple[a.slot] = widen(a.at(i), a.typ)
	}
}

// count is the size of the product of the axes.
func count(axes []axis) (uint64, error) {
	n, overflowed := uint64(1), false
	for i := range axes {
		if axes[i].size == 0 {
			return 0, nil
		}
		var high uint64
		high, n = bits.Mul64(n, axes[i].size)
		overflowed = overflowed || high != 0
	}
	if overflowed {
		return 0, errCount
	}
	return n, nil
}

func (cl *clause) single(r *run, i int) (axis, error) {
	s, err := cl.sources[i].open(r)
	if err != nil {
		return axis{}, fmt.Errorf("%s: %w", cl.text, err)
	}
	return axis{sequence: s, slot: cl.slot + i, typ: cl.sources[i].typ}, nil
}

func (cl *clause) axis(r *run) (axis, error) {
	if len(cl.sources) == 1 {
		return cl.single(r, 0)
	}
	parts := make([]axis, len(cl.sources))
	shortest, longest := ^uint64(0), uint64(0)
	for i := range parts {
		var err error
		if parts[i], err = cl.single(r, i); err != nil {
			return axis{}, err
		}
		shortest, longest = min(shortest, parts[i].size), max(longest, parts[i].size)
	}
	size := shortest
	if cl.zip == "" && shortest != longest {
		return axis{}, fmt.Errorf("%s: the sources have lengths %d and %d; use %s or %s", cl.text, shortest, longest, zipTruncate, zipCycle)
	} else if cl.zip == zipCycle && shortest > 0 {
		size = longest
	}
	return axis{sequence: sequence{size: size}, fill: func(tuple []value.Value, i uint64) {
		for j := range parts {
			parts[j].set(tuple, i%parts[j].size)
		}
	}}, nil
}

// axes gives an axis for each clause of an independent product, and one for any other node.
func (n *node) axes(ctx context.Context, r *run) ([]axis, error) {
	if n.fixed != nil {
		return n.fixed, nil
	}
	if n.kind != product || n.dependent {
		a, err := n.flat(ctx, r)
		return []axis{a}, err
	}
	axes := make([]axis, len(n.clauses))
	for i, cl := range n.clauses {
		var err error
		if axes[i], err = cl.axis(r); err != nil {
			return nil, err
		}
	}
	return axes, nil
}

// flat gives the node's tuples as one axis. It lists them only where they have no positions of their own.
func (n *node) flat(ctx context.Context, r *run) (axis, error) {
	switch {
	case n.streamed() || n.kind == ordered && n.order.Strategy != lex:
		return n.listed(ctx, r)
	case n.kind == union:
		return n.joined(ctx, r)
	case n.kind == ordered:
		a, err := n.inner.flat(ctx, r)
		if n.order.Counted {
			a.size = min(a.size, n.order.Count)
		}
		return a, err
	}
	axes, err := n.axes(ctx, r)
	if err != nil {
		return axis{}, err
	}
	size, err := count(axes)
	return axis{sequence: sequence{size: size}, fill: func(tuple []value.Value, i uint64) {
		for j := len(axes) - 1; j >= 0; j-- {
			axes[j].set(tuple, i%axes[j].size)
			i /= axes[j].size
		}
	}}, err
}

func (n *node) joined(ctx context.Context, r *run) (axis, error) {
	members := make([]axis, len(n.members))
	var size, carry uint64
	for i, m := range n.members {
		var err error
		if members[i], err = m.flat(ctx, r); err != nil {
			return axis{}, err
		}
		if size, carry = bits.Add64(size, members[i].size, 0); carry != 0 {
			return axis{}, errCount
		}
	}
	return axis{sequence: sequence{size: size}, fill: func(tuple []value.Value, i uint64) {
		m := 0
		for ; i >= members[m].size; m++ {
			i -= members[m].size
		}
		members[m].set(tuple, i)
		n.adopt(tuple, tuple)
	}}, nil
}

// adopt copies a member's tuple as the union's types.
func (n *node) adopt(dst, src []value.Value) {
	for i, e := range n.elements {
		dst[i] = widen(src[i], e.Type)
	}
}

func (n *node) listed(ctx context.Context, r *run) (axis, error) {
	own := r.member()
	s, err := n.open(ctx, own)
	var rows []value.Value
	for err == nil {
		var ok bool
		if ok, err = s.next(ctx); !ok || err != nil {
			break
		}
		if len(rows)+len(own.tuple) > order.MaxListed {
			return axis{}, fmt.Errorf("%s: %w", n.text, errListed)
		}
		if len(rows) == cap(rows) {
			rows = slices.Grow(rows, min(len(rows), order.MaxListed-len(rows)))
		}
		rows, err = append(rows, own.tuple...), own.poll(ctx)
	}
	width := uint64(len(own.tuple))
	return axis{sequence: sequence{size: uint64(len(rows)) / width}, fill: func(tuple []value.Value, i uint64) {
		copy(tuple, rows[i*width:])
	}}, err
}
