package history

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/pdrun/pdrun/chaos/internal/round"

	"github.com/pdrun/pdrun/kernel"
)

// wires is what a scope and a state have in common.
type wires interface {
	Pull(name string) (kernel.Value, error)
	SetWire(name string, v any) error
}

// client makes random calls and records them. It is for one goroutine at a time, so recording orders no goroutines.
type client struct {
	round   *play
	node    *node
	rng     *rand.Rand
	ops     []op
	updates uint64
}

func (r *play) newClient(n *node) *client {
	c := &client{round: r, node: n, rng: r.Dice()}
	r.clients = append(r.clients, c)
	return c
}

func (c *client) record(o op, call func(o *op) error) error {
	o.call = time.Since(c.round.start)
	err := call(&o)
	if o.done = time.Since(c.round.start); err == nil {
		c.ops = append(c.ops, o)
	}
	return err
}

func number(v kernel.Value, wire string) (uint64, error) {
	if wire == "text" {
		return unspell(v.String()), nil
	}
	return kernel.As[uint64](v)
}

func (k cell) encode(x uint64) any {
	if k.kind == sharedText {
		return spell(x)
	}
	return x
}

// fresh is a value that no other write has, for all practical purposes.
func fresh() uint64 { return rand.Uint64N(1<<62) + 1 }

// act makes one call, through a state or the scope itself.
func (c *client) act(w wires) error {
	st, isState := w.(*kernel.PolydatState)
	switch dice := c.rng.IntN(20); {
	case dice < 3:
		return c.write(w, round.Pick(c.rng, c.node.cells...))
	case dice == 3 && isState:
		return c.swap(st, round.Pick(c.rng, c.node.cells...))
	case dice == 4 && isState:
		return c.increment(st)
	case dice < 14: // The last views are the scope's own, which it caches.
		return c.read(w, round.Pick(c.rng, c.node.views[max(len(c.node.views)-6, 0):]...))
	default:
		return c.read(w, round.Pick(c.rng, c.node.views...))
	}
}

func (c *client) read(w wires, v view) error {
	pull := func() (kernel.Value, error) { return w.Pull(v.wire) }
	if st, ok := w.(*kernel.PolydatState); ok && c.rng.IntN(2) == 0 {
		// An outer wire that the program does not name has no Output.
		if out, err := kernel.OutputOf[kernel.Value](c.node.Program(), v.wire); err == nil {
			pull = func() (kernel.Value, error) { return out.Pull(st) }
		}
	}
	return c.observe(v, pull)
}

func (c *client) observe(v view, pull func() (kernel.Value, error)) error {
	return c.record(op{cell: v.cell.name, via: c.node.Path() + " " + v.wire, reads: true}, func(o *op) error {
		value, err := pull()
		if err == nil {
			o.got, err = number(value, v.wire)
			o.got -= v.offset
		}
		return err
	})
}

func (c *client) write(w wires, k cell) error {
	return c.record(op{cell: k.name, via: c.node.Path(), writes: true, put: fresh()}, func(o *op) error {
		switch k.kind {
		case coordinate:
			return c.round.top.SetInputs(o.put)
		case extern:
			return c.round.top.SetWire(k.name, o.put)
		default:
			return w.SetWire(k.name, k.encode(o.put))
		}
	})
}

func (c *client) swap(st *kernel.PolydatState, k cell) error {
	if k.kind == extern || k.kind == coordinate {
		return c.write(st, k)
	}
	return c.record(op{cell: k.name, via: c.node.Path(), reads: true, writes: true, put: fresh()}, func(o *op) error {
		return st.Update(k.name, func(old kernel.Value) any {
			c.round.Disturb(true)
			o.got, _ = number(old, k.name) // A value that is no number shows as a stale 0.
			return k.encode(o.put)
		})
	})
}

func (c *client) increment(st *kernel.PolydatState) error {
	err := st.Update("updates", func(old kernel.Value) any {
		c.round.Disturb(true)
		n, _ := kernel.As[uint64](old) // A value that is no number shows in the total.
		return n + 1
	})
	if err == nil {
		c.updates++
	}
	return err
}

// build starts a child during writes. Its const is a read that is made while it starts.
func (c *client) build(name string) error {
	v := round.Pick(c.rng, c.node.views...)
	var child *node
	err := c.observe(v, func() (_ kernel.Value, err error) {
		if child, err = c.node.grow(c.rng, name, fmt.Sprintf("const born := %s\n", v.wire)); err != nil {
			if strings.HasSuffix(err.Error(), "panic: "+round.ErrInjected.Error()) { // Child reports a panic as text.
				err = round.ErrInjected
			}
			return kernel.Value{}, err
		}
		c.round.Injected(1)
		return child.Pull("born")
	})
	for i := 0; i < 4 && err == nil; i++ {
		err = c.read(child, round.Pick(c.rng, child.views...))
	}
	if err != nil {
		return err
	}
	return child.End()
}
