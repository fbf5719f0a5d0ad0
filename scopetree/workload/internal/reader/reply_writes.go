package reader

import (
	"slices"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// origin is what gives a wire its value, as a message calls it. It is empty for an extern, and for a name that nothing declares.
type origin string

const (
	sharedOrigin    origin = "a shared wire"
	paramOrigin     origin = "a param"
	bindingOrigin   origin = "bound outside the op"
	iterationOrigin origin = "the variable of a sweep or a loop"
)

// outerOrigin gives the origin of a name outside the top-level bindings.
func (r *reader) outerOrigin(name string) origin {
	switch _, isParam := r.plan.Params[name]; {
	case isParam:
		return paramOrigin
	case r.hostWires[name].Shared:
		return sharedOrigin
	case name == "cycle":
		return bindingOrigin
	}
	return ""
}

// originWithin gives the origins of names in a node's scope.
func (r *reader) originWithin(n *plan.Node, outer func(string) origin) func(string) origin {
	bindings, bound := n.Bindings, boundBy(n)
	if n.Phase != nil {
		bindings = n.Phase.Bindings
	}
	return func(name string) origin {
		if slices.Contains(bound, name) {
			if n.Set != nil {
				return bindingOrigin
			}
			return iterationOrigin
		}
		around := outer(name)
		for _, wire := range r.outlineOf(bindings.Value).Declares {
			switch {
			case wire.Name != name:
			case wire.Shared || around == sharedOrigin:
				return sharedOrigin
			case wire.Extern != "":
				return ""
			default:
				return bindingOrigin
			}
		}
		return around
	}
}

// checkReplyWrites refuses a capture or a result whose name has another value for the ops that read it.
func (r *reader) checkReplyWrites(n *plan.Node, outer func(string) origin) {
	originOf := r.originWithin(n, outer)
	for _, child := range n.Children {
		r.checkReplyWrites(child, originOf)
	}
	if n.Phase == nil {
		return
	}
	for i, op := range n.Phase.Ops {
		check := func(offset int, name string) {
			if o := originOf(name); o != "" && o != sharedOrigin && r.fault == nil && r.readAfter(n.Phase, i, name) {
				r.failUnlessHosted(offset, "op '%s': later ops would not get '%s' from its reply, since that is %s; "+
					"use another name, or a shared wire", op.Name, name, o)
			}
		}
		r.checkStepCaptures(op, originOf)
		for _, c := range op.Captures {
			check(c.Offset, c.Wire)
		}
		for _, name := range r.outlineOf(op.Result.Value).Names() {
			check(op.Result.Offset, name)
		}
	}
}

// readAfter reports whether a slot after an op's first may read a name that it does not bind itself.
func (r *reader) readAfter(p *plan.Phase, writer int, name string) bool {
	later := plan.Phase{Bindings: p.Bindings}
	for _, i := range slices.Compact(slices.Sorted(slices.Values(p.Stanza[slices.Index(p.Stanza, writer)+1:]))) {
		op := *p.Ops[i]
		captures := slices.ContainsFunc(op.Captures, func(c plan.Capture) bool { return c.Wire == name })
		if captures || slices.Contains(r.outlineOf(op.Result.Value).Names(), name) { // Its result and verify read its own.
			op.Result, op.Verify, op.Poll, op.Gauges, op.Relevancy = plan.Text{}, plan.Text{}, plan.Poll{}, nil, nil
		}
		if !slices.Contains(r.outlineOf(op.Bindings.Value).Names(), name) {
			later.Ops = append(later.Ops, &op)
		}
	}
	return len(later.Ops) > 0 && slices.Contains(r.readsOf(&later), name)
}
