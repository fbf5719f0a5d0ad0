package comprehension

import (
	"context"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// stream writes one tuple after another to its run. It is not called again after the end or an error, unless that is
// the context's: then it goes on where it stopped.
type stream interface {
	next(ctx context.Context) (bool, error)
}

// independentProduct walks an independent product, and writes only the elements that change.
type independentProduct struct {
	axes    []axis
	index   []uint64
	tuple   []value.Value
	left    uint64
	started bool
	// few holds the index of a small product, which saves an allocation.
	few [4]uint64
}

func openOdometer(axes []axis, r *run) (stream, error) {
	size, err := count(axes)
	o := &independentProduct{axes: axes, tuple: r.tuple, left: size}
	if o.index = o.few[:]; len(axes) > len(o.few) {
		o.index = make([]uint64, len(axes))
	}
	return o, err
}

func (o *independentProduct) next(context.Context) (bool, error) {
	if o.left == 0 {
		return false, nil
	}
	o.left--
	for i := len(o.axes) - 1; i >= 0; i-- {
		a := &o.axes[i]
		if o.started && o.index[i]+1 < a.size {
			o.index[i]++
			a.set(o.tuple, o.index[i])
			break
		}
		o.index[i] = 0
		a.set(o.tuple, 0)
	}
	o.started = true
	return true, nil
}

// dependentProduct walks a dependent product. A clause is opened anew for each tuple of those before it.
type dependentProduct struct {
	clauses []*clause
	axes    []axis
	index   []uint64
	level   int
	run     *run
}

func openDependent(clauses []*clause, r *run) (stream, error) {
	d := &dependentProduct{clauses: clauses, axes: make([]axis, len(clauses)), index: make([]uint64, len(clauses)), run: r}
	var err error
	d.axes[0], err = clauses[0].axis(r)
	return d, err
}

func (d *dependentProduct) next(ctx context.Context) (bool, error) {
	for d.level >= 0 {
		if err := d.run.poll(ctx); err != nil {
			return false, err
		}
		a, i := &d.axes[d.level], d.index[d.level]
		if i == a.size {
			d.level--
			continue
		}
		a.set(d.run.tuple, i)
		if d.index[d.level]++; d.level == len(d.axes)-1 {
			return true, nil
		}
		d.level++
		d.index[d.level] = 0
		var err error
		if d.axes[d.level], err = d.clauses[d.level].axis(d.run); err != nil {
			return false, err
		}
	}
	return false, nil
}

// chain walks the members of a union. Each has a run of its own, since its types may be narrower.
type chain struct {
	union   *node
	members []*run
	tuple   []value.Value
}

func openChain(ctx context.Context, n *node, r *run) (stream, error) {
	c := &chain{union: n, tuple: r.tuple}
	for _, m := range n.members {
		own := r.member()
		var err error
		if own.stream, err = m.open(ctx, own); err != nil {
			return nil, err
		}
		c.members = append(c.members, own)
	}
	return c, nil
}

func (c *chain) next(ctx context.Context) (bool, error) {
	for ; len(c.members) > 0; c.members = c.members[1:] {
		if ok, err := c.members[0].stream.next(ctx); ok || err != nil {
			c.union.adopt(c.tuple, c.members[0].tuple)
			return ok, err
		}
	}
	return false, nil
}

// filteredStream gives the tuples that pass a "where".
type filteredStream struct {
	inner stream
	keep  predicate
	run   *run
}

func (s *filteredStream) next(ctx context.Context) (bool, error) {
	for {
		if ok, err := s.inner.next(ctx); !ok || err != nil {
			return false, err
		}
		if ok, err := s.keep(s.run); ok || err != nil {
			return ok, err
		}
		if err := s.run.poll(ctx); err != nil {
			return false, err
		}
	}
}

// prefix is "lex" with a count.
type prefix struct {
	inner stream
	left  uint64
}

func (p *prefix) next(ctx context.Context) (bool, error) {
	if p.left == 0 {
		return false, nil
	}
	ok, err := p.inner.next(ctx)
	if ok {
		p.left--
	}
	return ok, err
}

// ranked gives the tuples at the points that an order picks.
type ranked struct {
	axes   []axis
	points *order.Points
	tuple  []value.Value
}

func openRanked(ctx context.Context, n *node, r *run) (stream, error) {
	axes, err := n.space().axes(ctx, r)
	if err != nil {
		return nil, err
	}
	s := &ranked{axes: axes, tuple: r.tuple}
	shape := make([]order.Axis, len(axes))
	for i, a := range axes {
		shape[i] = order.Axis{Size: a.size, Measure: a.measure}
	}
	var keep func(order.Point) (bool, error)
	if n.inner.kind == filter {
		keep = func(p order.Point) (bool, error) {
			s.place(p)
			return n.inner.keep(r)
		}
	}
	s.points, err = n.order.Start(ctx, shape, keep)
	return s, err
}

func (s *ranked) place(p order.Point) {
	for i := range s.axes {
		if a := &s.axes[i]; a.measure != nil {
			s.tuple[a.slot] = value.OfF64(p.Real[i])
		} else {
			a.set(s.tuple, p.Index[i])
		}
	}
}

func (s *ranked) next(ctx context.Context) (bool, error) {
	p, ok, err := s.points.Next(ctx)
	if ok && err == nil {
		s.place(p)
	}
	return ok, err
}
