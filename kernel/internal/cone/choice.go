package cone

import (
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// choose runs a call that gives one of its arguments. Its selectors are valid; the arm is evaluated only now.
func (w *Walker) choose(s *Step) error {
	n := s.node
	needed, arms := n.Split()
	w.selectors = w.selectors[:0]
	for _, a := range needed {
		w.selectors = append(w.selectors, w.Get(a.Slot()))
	}
	chosen, err := n.Decl.Choice.Choose(w.selectors)
	if err != nil {
		return &failure{n, err}
	}
	for i, arm := range arms {
		switch {
		case !s.lazy: // Its segment has evaluated every arm.
		case len(needed)+i == chosen:
			if err := w.Eval(arm.Node); err != nil {
				return err
			}
		case arm.Node.Reaches&fn.Impure != 0:
			// A counter or a log runs in either case, as it does in a segment.
			_ = w.Eval(arm.Node)
		}
	}
	var v value.Value
	if chosen != fn.NoArm {
		v = w.Get(n.Args[chosen].Slot())
	}
	w.gaveNone = w.gaveNone || v.IsNone()
	if err := w.Set(n.Slot, v); err != nil {
		return &failure{n, err}
	}
	return nil
}
