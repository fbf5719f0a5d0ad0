package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
	"github.com/pdrun/pdrun/kernel/link/stanza"
)

// controlSignatures are those of the calls that read and write a phase's controls. They are not in the library, since they
// name a wire and make a write-through, which no function can.
var controlSignatures = map[string]string{
	"control":     "(const name: str) -> f64",
	"control_u64": "(const name: str) -> u64",
	"control_set": "(const name: str, value: f64) -> u64",
}

// nearestWhole rounds what is written to a control that is a count.
var nearestWhole = &fn.Decl{Name: "control_set", Sig: "(value: f64) -> u64", Body: fn.Try1(func(x float64) (uint64, error) {
	if !(x >= 0 && x < 1<<64) {
		return 0, fmt.Errorf("%v is not a count", x)
	}
	return uint64(math.Round(x)), nil
})}

// wholePart is control_u64 of a control's value.
var wholePart = &fn.Decl{Name: "control_u64", Sig: "(value: f64) -> u64", Body: fn.Map1(func(x float64) uint64 {
	if !(x >= 0) {
		return 0
	}
	return uint64(min(x, 1<<63))
})}

// boundValue checks the whole expression of a binding or a result, which is the one place for control_set.
func (c *checker) boundValue(e *env, x syntax.Expr) graph.Ref {
	c.bound = x
	return c.value(e, x)
}

func (c *checker) controlCall(e *env, x *syntax.Call) graph.Ref {
	decl, whole := &fn.Decl{Name: x.Text, Sig: controlSignatures[x.Text]}, c.bound == syntax.Expr(x)
	sig := c.signature(decl)
	switch {
	case c.Controls == nil || c.parent != nil || c.inPart:
		return c.fail(x.Errorf("'%s' works only in the bindings of a workload's phase or op, and in an op's result", x.Text))
	case len(x.Args) != len(sig.Params):
		return c.fail(x.Errorf("wrong number of inputs for '%s': it takes %d", x.Text, len(sig.Params)).WithHint(usage(decl)))
	case x.Text == "control_set" && !whole:
		return c.fail(x.Errorf("'control_set' writes once for each op that succeeds, so it must be all of a plain binding").
			WithHint(`put a condition inside, as in 'x := control_set("rate", if(slow, 10.0, control("rate")))'`))
	}
	args := c.inOrder(x, decl, sig)
	control, ok := c.controlNamed(e, args[0].Value)
	if !ok {
		return graph.Ref{}
	}
	target := c.name(c.top, &syntax.Name{Pos: x.Pos, Text: control.Wire}).ref
	switch {
	case !target.OK():
		return target
	case x.Text == "control_set":
		return c.setControl(control, target.Node, x.Pos, argument{c.value(e, args[1].Value), args[1].Value.Position()})
	case x.Text == "control_u64":
		return c.apply(wholePart, x.Pos, c.readControl(control, target, x.Pos))
	default:
		return c.readControl(control, target, x.Pos)
	}
}

func (c *checker) controlNamed(e *env, x syntax.Expr) (_ stanza.Control, ok bool) {
	ref := c.value(e, x)
	if !ref.OK() {
		return stanza.Control{}, false
	}
	name, known := knownText(ref)
	var names []string
	for _, control := range c.Controls {
		if names = append(names, control.Name); known && control.Name == name.String() {
			return control, true
		}
	}
	if known {
		c.fail(x.Position().Errorf("unknown control '%s'; there are %q", name, names).WithHint(diag.Suggest(name.String(), names)))
	} else {
		c.fail(x.Position().Errorf("the name of a control must be a constant, one of %q", names))
	}
	return stanza.Control{}, false
}

// readControl has the target beneath it, so a commit reads that again under its writer lock and loses no update.
func (c *checker) readControl(control stanza.Control, target graph.Ref, at diag.Pos) graph.Ref {
	return c.apply(&fn.Decl{
		Name: "control", Sig: "(target: f64) -> f64", Traits: fn.Volatile | fn.SeesNone | fn.ReadsControl,
		Body: fn.General(func(r *fn.Row) error {
			if written := r.Arg(0); !written.IsNone() {
				return r.Set(0, written)
			}
			return r.Set(0, value.OfF64(control.Asked()))
		}),
	}, at, c.coerce(target, value.F64, at))
}

// setControl adds a write-through to the control's extern. The call itself gives 1.
func (c *checker) setControl(control stanza.Control, target *graph.Node, at diag.Pos, to argument) graph.Ref {
	ref := c.connect(to.ref, value.F64, to.at)
	if target.Types[0].IsInteger() {
		ref = c.apply(nearestWhole, at, ref)
	}
	switch {
	case control.WhyFixed != "":
		return c.fail(at.Errorf("the control '%s' cannot be set here, since %s", control.Name, control.WhyFixed))
	case slices.ContainsFunc(c.graph.Writes, func(w graph.Write) bool { return w.Name == control.Wire }):
		return c.fail(at.Errorf("the control '%s' is set twice in this scope", control.Name))
	case !ref.OK():
		return ref
	}
	c.graph.Writes = append(c.graph.Writes, graph.Write{Name: control.Wire, Target: target, Value: ref, Control: true})
	return c.literal(value.OfU64(1))
}

// refuseControl fails if something that a phase needs in order to start reads a control, which has no value until then.
func (c *checker) refuseControl(ref graph.Ref, at diag.Pos, what string) {
	if ref.OK() && ref.Node.Reaches&fn.ReadsControl != 0 {
		c.fail(at.Errorf("%s is needed before the phase runs, so it cannot depend on 'control'", what))
	}
}
