package fn

import "github.com/pdrun/pdrun/kernel/internal/value"

// Choice describes a function that gives one of its arguments. The first arguments, its selectors, say which; the rest
// are its arms. A None or a failure in an arm that is not chosen has no effect on the result.
type Choice struct {
	// Selectors gives the number of selectors in a call with that many arguments.
	Selectors func(args int) int
	// Choose gives the index of the chosen argument, or NoArm. Of a word, it may look only at whether it is zero.
	Choose func(selectors []value.Value) (int, error)
	// Fallback says that the second argument stands in wherever the first is None.
	Fallback bool
}

// NoArm is the choice of a call that gives None.
const NoArm = -1

// ChooseBy makes a Choice with one selector.
func ChooseBy(choose func(selector value.Value) int) *Choice {
	return &Choice{
		Selectors: func(int) int { return 1 },
		Choose:    func(selectors []value.Value) (int, error) { return choose(selectors[0]), nil },
	}
}

// IfElse is the Choice of a function of a condition, a value for true and a value for false.
func IfElse() *Choice {
	return ChooseBy(func(condition value.Value) int {
		if condition.IsNone() {
			return NoArm
		}
		return 1 + int(value.Bit(condition.Word == 0))
	})
}

// OrElse is the Choice of a function of a value, and of another that stands in for None.
func OrElse() *Choice {
	choice := ChooseBy(func(v value.Value) int { return int(value.Bit(v.IsNone())) })
	choice.Fallback = true
	return choice
}
