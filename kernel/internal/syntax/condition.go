package syntax

// AsCondition gives an expression as it is read where a condition is expected: there "!" is logical, whatever its
// operand. The tree of x does not change.
func AsCondition(x Expr) Expr {
	switch x := x.(type) {
	case *Unary:
		if x.Op == "!" && !x.Logical {
			return &Unary{Pos: x.Pos, Op: x.Op, Operand: AsCondition(x.Operand), Logical: true}
		}
	case *Call:
		if x.Text == "if" && len(x.Args) == 3 {
			return &Call{Name: x.Name, Args: []Arg{x.Args[0], {Value: AsCondition(x.Args[1].Value)}, {Value: AsCondition(x.Args[2].Value)}}}
		}
	}
	return x
}
