package check

import (
	"errors"
	"math"
	"math/bits"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/syntax"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// grownLength is the fewest or the most ordinals that an open-ended cursor gives a phase. Only time tells them apart.
func (c *checker) grownLength(s *syntax.Cursor, call *syntax.Call, most bool) graph.Ref {
	base, params := c.cursorWire(s, "extent"), openEnded[call.Text]
	if !base.OK() {
		return base
	}
	length := base
	if goal := params[len(params)-1]; goal != "millis" {
		step := base
		if len(call.Args) > len(params) {
			step = c.cursorArgument(call, len(params))
		}
		length = c.apply(growth(goal == "passes"), s.Pos, base, c.cursorWire(s, "until_"+goal), step)
	}
	// As in nmbrs, "and" and "or" say how long the cursor goes on: while both goals are unmet, or while either is.
	switch {
	case most && (call.Text == "until_elapsed" || call.Text == "until_elapsed_or_passes"):
		length = c.literal(value.OfU64(math.MaxUint64))
	case !most && call.Text == "until_elapsed_and_passes":
		length = base
	}
	if s.Over != nil {
		return c.builtin("min", s.Pos, length, c.length(s))
	}
	return length
}

// growth declares the function that adds steps to base until it reaches a goal, of ordinals or of passes over base.
func growth(passes bool) *fn.Decl {
	grow := func(base, goal, step uint64) (uint64, error) {
		var overflow uint64
		if passes {
			overflow, goal = bits.Mul64(goal, base)
		}
		switch {
		case overflow > 0 || goal > base && max(goal, step) > math.MaxInt64:
			return 0, errors.New("it would have 2^63 ordinals or more")
		case goal <= base:
			return base, nil
		case step == 0:
			return 0, errors.New("it cannot grow by steps of 0")
		default:
			return base + (goal-base+step-1)/step*step, nil
		}
	}
	return &fn.Decl{Name: "an open-ended cursor", Sig: "(base: u64, goal: u64, step: u64) -> u64", Body: fn.Try3(grow)}
}
