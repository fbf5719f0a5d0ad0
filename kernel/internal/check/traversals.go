package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/comprehension"
	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/lambda"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Traversal is a checked "for" statement.
type Traversal struct {
	Pos  diag.Pos
	Plan *comprehension.Plan
	// Reads are the values that the plan needs, and Captures those that the body needs. Both are of the enclosing graph.
	Reads    []graph.Ref
	Captures []Capture
	Body     *Checked
}

// place is a comprehension's view of the checker.
type place struct {
	c *checker
	e *env
}

func (p place) Wire(name syntax.Name) (t value.Type, known value.Value, ok bool) {
	if !p.c.binds(p.e, name.Text) {
		return t, known, false
	}
	ref := p.c.sweptNumber(p.c.name(p.e, &name).ref)
	if !ref.OK() {
		return value.Dyn, known, true
	}
	if ref.Node.Kind == graph.Outer && len(ref.Node.Values) > 0 {
		return ref.Type(), ref.Node.Values[0], true
	}
	known, _ = ref.Literal()
	return ref.Type(), known, true
}

func (p place) Producer(name string) *comprehension.Plan {
	if d := p.c.declaration(p.e, name); d != nil {
		d.owner.resolve(d, d.Pos)
		return d.producer
	}
	return nil
}

func (p place) Func(x syntax.Expr, elements []lambda.Param) *lambda.Func {
	return p.c.lambda(p.e, elements, x.Position(), func(inner *checker) graph.Ref { return inner.expr(inner.top, x).ref })
}

func (p place) Fail(err *diag.Error)    { p.c.fail(err) }
func (p place) Unbound(err *diag.Error) { p.c.doubt(p.c.Strict || p.e.pragmas.names, err) }
func (p place) Doubt(err *diag.Error)   { p.c.doubt(p.c.Strict, err) }

// comprehension gives the plan and the wires that it reads, or nil after an error.
func (c *checker) comprehension(e *env, text syntax.Fragment) (*comprehension.Plan, []graph.Ref) {
	plan := comprehension.Compile(text, place{c, e})
	if plan == nil {
		return nil, nil
	}
	reads := make([]graph.Ref, len(plan.Reads))
	for i, key := range plan.Reads {
		if reads[i] = c.name(e, &syntax.Name{Pos: text.Pos, Text: c.readAs(e, key)}).ref; !reads[i].OK() {
			return nil, nil
		}
	}
	return plan, reads
}

// readAs is the name under which e finds one of a plan's Reads: the wire's own, unless that means another wire here
// than it did to the producer.
func (c *checker) readAs(e *env, key string) string {
	name := comprehension.NameOf(key)
	pinned, named := c.declaration(e, key), c.declaration(e, name)
	if pinned == nil || named != nil && named.owner == pinned.owner && named.ref == pinned.ref {
		return name
	}
	return key
}

// declareProducer declares a const that shows as its text. Those who traverse it use its plan.
func (c *checker) declareProducer(e *env, s *syntax.Binding, x *syntax.Producer) {
	var d *declaration
	d = c.declare(e, s.Name, graph.ConstWire, func() graph.Ref {
		if syntax.IsName(x.Text) {
			return c.fail(x.Errorf("a derived producer needs a 'where' or an 'order'"))
		}
		var reads []graph.Ref
		if d.producer, reads = c.comprehension(e, x.Fragment); d.producer == nil {
			return graph.Ref{}
		}
		for i, key := range d.producer.Reads { // Nothing can shadow a key. It stays out of e.order, so it is no wire.
			if e.names[key] == nil {
				e.names[key] = &declaration{
					Name: syntax.Name{Pos: x.Pos, Text: key}, env: e, owner: c, role: graph.ComputedWire,
					state: resolved, operand: operand{ref: reads[i]},
				}
			}
		}
		return c.literal(value.OfOpaque("for " + d.producer.Text))
	})
	d.bound = true
}

func (c *checker) traversal(s *syntax.Traversal) {
	c.wire = "for " + s.Text
	plan, reads := c.comprehension(c.top, s.Fragment)
	if plan == nil {
		return
	}
	for _, element := range plan.Elements {
		if c.sharedIn(c.top, element.Name) {
			c.fail(s.Errorf("'%s' is a shared wire, and the variable of a 'for' cannot write to it", element.Name).WithHint("choose another name"))
		}
	}
	body := c.nested(c.top, s.Body, plan.Elements, s.Pos)
	body.elements = slices.Concat(c.elements, plan.Elements)
	for _, stmt := range s.Body {
		if in, ok := stmt.(*syntax.Input); ok && (len(in.Slots) > 1 || in.Slots[0].Text != "cycle") {
			c.fail(in.Slots[0].Errorf("the only input of a traversal's body is 'cycle'"))
		}
	}
	body.statements(s.Body)
	c.traversals = append(c.traversals, &Traversal{s.Pos, plan, reads, body.captures, body.checked()})
	c.graph.Kept = append(c.graph.Kept, reads...)
	for _, capture := range body.captures {
		c.graph.Kept = append(c.graph.Kept, capture.From)
	}
}
