package scenario

import (
	"errors"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// vet has the driver look at an op. An abstract one lacks what a run gives it, as one without its server does.
func vet(d driver.Driver, phase *plan.Phase, op *workload.Op) error {
	if !op.Abstract {
		return driver.Check(d, op)
	}
	if op.AwaitedTags != "" {
		fault := "the tags '" + op.AwaitedTags + "' of the phase '" + phase.Name + "' matched no ops, so this file cannot run by itself: " +
			"add 'blocks' with those tags, here or in a file that extends this one"
		return &driver.MissingSettingError{Err: errors.New(fault), Warning: fault}
	}
	const remedy = "run a file that implements this one, or give impl=FILE"
	return &driver.MissingSettingError{
		Err:     errors.New("it is abstract, and has no implementation: " + remedy),
		Warning: "the op '" + phase.Name + "." + op.Name + "' is abstract, so this file cannot run by itself: " + remedy,
	}
}

// checkContract holds the wires of an op to the types in its 'abstract'. A text that spells a number serves as one.
func (l *Level) checkContract(op *workload.Op, scope *scopetree.Scope) error {
	w := l.walk.Workload
	for _, want := range op.Contract {
		has, wanted := l.typeOf(want.Name, scope), want.Type.Value
		spells := has == "str" && (serves(w.Numerals[want.Name], wanted) || serves(w.SweptNumerals[want.Name], wanted))
		if has != "" && !spells && !serves(has, wanted) {
			return w.Errorf(want.Type.Offset, "the op '%s' must have '%s' as a %s, but it is a %s", op.Name, want.Name, wanted, has)
		}
	}
	return nil
}

// serves compares the keywords of two types. A dyn, as a capture is, has its type only from the reply. A param is a u64
// whenever it is given as 1, though it may also be -1 or 0.5.
func serves(has, wanted string) bool {
	return has == wanted || has == "dyn" || wanted == "dyn" || has == "u64" && wanted == "i64" || (has == "u64" || has == "i64") && wanted == "f64"
}

// typeOf gives the type of a wire that an op's scope has, or else the nearest level. It is empty for a wire of the host that
// nothing reads.
func (l *Level) typeOf(name string, scope *scopetree.Scope) string {
	for _, wire := range scope.Wirings() {
		if wire.Name == name {
			return wire.Type.String()
		}
	}
	if l == nil {
		return ""
	}
	return l.parent.typeOf(name, l.Scope)
}
