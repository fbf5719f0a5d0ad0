package syntax

// Names lists the names that an expression reads, with repeats.
func Names(x Expr) []*Name {
	var names []*Name
	for queue := []Expr{x}; len(queue) > 0; queue = queue[1:] {
		switch x := queue[0].(type) {
		case *Name:
			names = append(names, x)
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
	return names
}
