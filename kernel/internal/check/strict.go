package check

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// pragmas are those of one scope. They hold wherever they stand in it, and never pass into or out of a module.
type pragmas struct {
	// values checks the constraints of ports; names makes an unbound name in a comprehension an error.
	values, names bool
}

func (c *checker) pragmasOf(stmts []syntax.Stmt, p pragmas) pragmas {
	known := []string{"strict", "strict_types", "strict_values"}
	for _, stmt := range stmts {
		if s, ok := stmt.(*syntax.Pragma); ok {
			p.values, p.names = p.values || s.Text == "strict" || s.Text == "strict_values", p.names || s.Text == "strict"
			if !slices.Contains(known, s.Text) {
				c.warn(s.Errorf("unknown pragma '%s'", s.Text).WithHint(diag.Suggest(s.Text, known)))
			}
		}
	}
	return p
}

// doubt reports what is an error when strict is set, and otherwise a warning.
func (c *checker) doubt(strict bool, err *diag.Error) {
	if strict {
		c.fail(err)
	} else {
		c.warn(err)
	}
}

// constrain checks a wire argument of a call as written. Where a divisor is no constant, the function itself is the guard.
func (c *checker) constrain(e *env, decl *fn.Decl, p fn.Param, arg argument) {
	if !arg.ref.OK() || p.Const {
		return
	}
	if v, ok := arg.ref.Literal(); ok && e.pragmas.values && p.Name == "divisor" && v == value.OfU64(0) {
		c.fail(arg.at.Errorf("strict_values: the divisor of '%s' must not be zero", decl.Name))
	}
	if c.Strict && p.Name == "weights_spec" && arg.ref.Node.Varies {
		c.fail(arg.at.Errorf("strict mode: '%s' configures '%s', so it must not change with the cycle", p.Name, decl.Name))
	}
	if decl.Shape == nil {
		c.refuseConversion(e, arg, p.Type)
	}
}

func (c *checker) refuseConversion(e *env, arg argument, to value.Type) {
	if c.Strict && e.unit != c.standard && arg.ref.OK() && to != fn.Any && arg.ref.Type() != to && arg.ref.Type() != value.Dyn {
		c.fail(arg.at.Errorf("strict mode: implicit conversion from %s to %s", arg.ref.Type(), to).
			WithHint("convert it yourself, with 'as' or a function such as to_f64"))
	}
}

// refuseText covers the operators that turn their operands into text unasked.
func (c *checker) refuseText(at diag.Pos, operands ...graph.Ref) {
	for _, ref := range operands {
		c.refuseConversion(c.top, argument{ref, at}, value.Str)
	}
}

// checkRoundTrip doubts text that is parsed back into the type that it was made from.
func (c *checker) checkRoundTrip(e *env, ref graph.Ref, x *syntax.Cast) {
	if n := ref.Node; n.Kind == graph.Call && n.Decl.Origin == fn.Adapter && n.Args[0].Type() == x.Type {
		c.doubt(e.pragmas.values, x.Errorf("type round trip: %s becomes text, and is parsed back here", x.Type))
	}
}

// checkVolatility makes strict mode refuse a reading of the outside world that no volatile or const binding owns up to.
func (c *checker) checkVolatility() {
	owned := map[*graph.Node]bool{}
	for _, n := range slices.Backward(c.graph.Nodes) {
		owned[n.Init.Node] = true
		if owned[n] = owned[n] || c.declaredVolatile[n]; owned[n] {
			for _, a := range n.Args {
				owned[a.Node] = true
			}
		} else if n.Kind == graph.Call && n.Decl.Traits&fn.Volatile != 0 {
			c.fail(n.Pos.Errorf("strict mode: '%s' is not deterministic", n.Decl.Name).
				WithHint("let it feed a volatile binding, or a const to read it once"))
		}
	}
}
