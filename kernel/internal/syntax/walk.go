package syntax

// Names lists the names that an expression reads, with repeats.
func Names(x Expr) []*Name { return All[*Name](x) }

// All lists the expressions of type T in x, with x itself.
func All[T Expr](x Expr) []T {
	var found []T
	for queue := []Expr{x}; len(queue) > 0; queue = queue[1:] {
		if x, ok := queue[0].(T); ok {
			found = append(found, x)
		}
		queue = AppendOperands(queue, queue[0])
	}
	return found
}

// AppendOperands appends the expressions that x is directly made of.
func AppendOperands(dst []Expr, x Expr) []Expr {
	switch x := x.(type) {
	case *Interpolation:
		dst = append(dst, x.Holes...)
	case *Call:
		for _, a := range x.Args {
			dst = append(dst, a.Value)
		}
	case *Unary:
		dst = append(dst, x.Operand)
	case *Binary:
		dst = append(dst, x.Left, x.Right)
	case *Cast:
		dst = append(dst, x.Operand)
	}
	return dst
}
