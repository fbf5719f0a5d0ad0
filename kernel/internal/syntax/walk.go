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
		switch x := queue[0].(type) {
		case *Interpolation:
			queue = append(queue, x.Holes...)
		case *Call:
			for _, a := range x.Args {
				queue = append(queue, a.Value)
			}
		case *Unary:
			queue = append(queue, x.Operand)
		case *Binary:
			queue = append(queue, x.Left, x.Right)
		case *Cast:
			queue = append(queue, x.Operand)
		}
	}
	return found
}
