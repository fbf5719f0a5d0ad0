package ops

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// step is one of a transaction, with its handles resolved.
type step struct {
	*plan.Step
	// loop is nil unless the step repeats, and then variables take the values of each tuple.
	loop               *link.Traversal
	variables          []*link.Handle
	condition, verdict *link.Handle
	holes              []*link.Handle
	// lists has the source of each variable.
	lists []string
	// number counts the statements from 1.
	number int
	// captures has where each of the statement's goes.
	captures []target
	// needs has those of each hole.
	needs [][]link.Need
	// awaits has the statements' captures that the holes read, and taken the captures of the step and its members.
	awaits, taken []target
	members       []*step
}

// target is where a statement's capture goes: taken indexes the program's Taken, and wire is nil unless something reads it.
type target struct {
	taken int
	wire  *link.Handle
	// skip is nil unless the capture is of a shared wire, which keeps its value while this is 1.
	skip *link.Handle
}

// stepResolver takes a program's handles in the order in which the plan made their parts.
type stepResolver struct {
	all        *link.Handles
	handles    []*link.Handle
	loops      []link.Traversal
	statements int
	// variables has the loops' variables, and inherited the captures that may be read before a statement has taken them.
	variables, inherited map[string]bool
	// own has the names that an earlier statement may have captured, and that no other op of the phase does.
	own map[string]bool
	// targets has the statements' captures by name.
	targets     map[string]target
	transaction *plan.Transaction
	err         error
}

// resolveSteps finds the handles of a transaction's steps, and which captures it may need from earlier ops.
func (op *Program) resolveSteps() error {
	h := op.handles
	r := stepResolver{
		all: h, handles: h.Steps, loops: h.Loops, transaction: op.Plan.Transaction,
		variables: map[string]bool{}, inherited: map[string]bool{}, own: map[string]bool{}, targets: map[string]target{},
	}
	for i := len(op.Plan.Captures); i < len(h.Taken); i++ {
		name := h.Taken[i].Name
		r.targets[name] = target{i, r.wire(name), h.Reply(stanza.SkipOf(name))}
		op.skips = append(op.skips, r.targets[name].skip)
	}
	for _, s := range op.Plan.Steps() {
		for _, name := range s.Variables() {
			r.variables[name] = true
		}
	}
	if len(h.Loops) != len(slices.DeleteFunc(op.Plan.Steps(), func(s *plan.Step) bool { return s.ForEach.Value == "" })) {
		return driver.Errorf(op.Plan.Bindings.Offset, "the bindings of a transaction cannot have a 'for'; give a statement 'for_each'")
	}
	known := map[string]bool{}
	r.read(h.CapturesUnder(h.Condition, h.Delay), known, op.Plan.Offset)
	op.steps = r.steps(op.Plan.Transaction.Steps, known)
	written := slices.DeleteFunc(slices.Clone(h.Captures), func(c *link.Handle) bool { return !c.Written })
	r.read(append(h.CapturesUnder(append(slices.Clone(h.Results), h.Verdict, h.Until)...), written...), known, op.Plan.Offset)
	op.targets = r.targets
	op.inherited = slices.DeleteFunc(slices.Clone(h.Captures), func(c *link.Handle) bool { return !r.inherited[c.Name] })
	return r.err
}

// steps resolves a list. Known has the wires that are sure to have been set by then, and gets those that the list is sure to set.
func (r *stepResolver) steps(list []*plan.Step, known map[string]bool) (steps []*step) {
	for _, p := range list {
		s, within := &step{Step: p}, known
		if p.ForEach.Value != "" || p.Condition.Value != "" {
			within = maps.Clone(known)
		}
		if p.ForEach.Value != "" {
			r.loop(s, within)
		}
		if p.Condition.Value != "" {
			s.condition = r.next(p.Condition, within)
		}
		if p.Statement != nil {
			r.statement(s, within)
		}
		s.members, steps = r.steps(p.Steps, within), append(steps, s)
		s.taken = slices.Clone(s.captures)
		for _, member := range s.members {
			s.taken = append(s.taken, member.taken...)
		}
		slices.SortFunc(s.taken, func(a, b target) int { return a.taken - b.taken })
		s.taken = slices.Compact(s.taken)
	}
	return steps
}

func (r *stepResolver) loop(s *step, known map[string]bool) {
	s.loop, r.loops = &r.loops[0], r.loops[1:]
	r.read(r.all.CapturesUnderLoop(*s.loop), known, s.ForEach.Offset)
	for _, element := range s.loop.Elements() {
		if r.err == nil && (known[element.Name] || slices.IndexFunc(r.all.Taken, named(element.Name)) >= 0) {
			r.err = driver.Errorf(s.ForEach.Offset, "'%s' is a capture or the variable of an outer 'for_each'; use another name", element.Name)
		}
		s.variables, known[element.Name] = append(s.variables, r.wire(element.Name)), true
		s.lists = append(s.lists, listOf(s.ForEach.Value, element.Name))
	}
}

func (r *stepResolver) statement(s *step, known map[string]bool) {
	r.statements++
	s.number = r.statements
	for _, hole := range s.Statement.Holes {
		h := r.next(hole, known)
		for _, c := range r.all.CapturesUnder(h) {
			if to, ok := r.targets[c.Name]; ok {
				s.awaits = append(s.awaits, to)
			}
		}
		s.holes, s.needs = append(s.holes, h), append(s.needs, r.all.Needs(h))
	}
	for _, c := range s.Statement.Captures {
		s.captures, known[c.Wire] = append(s.captures, r.targets[c.Wire]), true
		r.own[c.Wire] = !slices.Contains(r.transaction.CapturedBeside, c.Wire)
	}
	if s.Statement.Verify.Value != "" {
		s.verdict = r.next(s.Statement.Verify, known)
	}
}

func (r *stepResolver) next(part plan.Text, known map[string]bool) (h *link.Handle) {
	h, r.handles = r.handles[0], r.handles[1:]
	r.read(r.all.CapturesUnder(h), known, part.Offset)
	return h
}

func (r *stepResolver) read(captures []*link.Handle, known map[string]bool, offset int) {
	for _, c := range captures {
		switch {
		case known[c.Name], r.own[c.Name]:
		case r.isEarly(c):
			r.err = cmp.Or(r.err, driver.Errorf(offset, "this needs '%s' before any statement has captured it", c.Name))
		case !r.variables[c.Name]:
			r.inherited[c.Name] = true
		case r.err == nil:
			r.err = driver.Errorf(offset, "this needs '%s', which has a value only within its 'for_each'", c.Name)
		}
	}
}

// isEarly reports whether only a statement yet to come can give a capture a value.
func (r *stepResolver) isEarly(c *link.Handle) bool {
	_, ok := r.targets[c.Name]
	return ok && !r.transaction.Implied && c.Default().IsNone() && !slices.Contains(r.transaction.CapturedBeside, c.Name)
}

func (r *stepResolver) wire(name string) *link.Handle {
	if i := slices.IndexFunc(r.all.Captures, named(name)); i >= 0 {
		return r.all.Captures[i]
	}
	return nil
}

func named(name string) func(*link.Handle) bool {
	return func(h *link.Handle) bool { return h.Name == name }
}
