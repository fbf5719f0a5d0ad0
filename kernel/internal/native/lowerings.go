//go:build linux && amd64 && !purego

package native

import (
	"math"
	"sync"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/library"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// lowering emits a call, and gives the register that has the result. It uses only what every amd64 CPU has.
type lowering func(e *emitter, n *graph.Node) register

// stage emits a function of the word in AX, or of the float in X0.
type stage = lowering

// loweringOf gives nil for a call that has no lowering. A host's function may have the name of any that does.
func loweringOf(n *graph.Node) lowering {
	switch name := n.Decl.Name; {
	case n.Fused != "" || n.Decl == library.Lookup(name):
		return lowerings()[name]
	case n.Decl.Origin == fn.Operator:
		return operators()[name]
	case n.Decl.Origin == fn.Adapter:
		return adapter(n.Args[0].Type(), n.Types[0])
	default:
		return nil
	}
}

var lowerings = sync.OnceValue(func() map[string]lowering {
	add, mul, xor := fold(addq, 0), fold(imulq, 1), fold(xorq, 0)
	truncate, round := toUnsigned(), toUnsigned(addHalf)
	return map[string]lowering{
		"u64_add": add, "sum": add, "u64_mul": mul, "product": mul, "u64_sub": fold(subq, 0),
		"u64_and": fold(andq, 0), "u64_or": fold(orq, 0), "u64_xor": xor,
		"u64_not": then(word, with(xorq, math.MaxUint64)),
		"u64_shl": shift(shlq), "u64_shr": shift(shrq),
		"add": then(word, withConstant(addq)), "mul": then(word, withConstant(imulq)),
		"div": then(word, divConstant), "mod": then(word, modConstant),
		"u64_div": division(ax), "u64_mod": division(dx),
		"min": extreme(above, math.MaxUint64), "max": extreme(below, 0),
		"clamp": then(word, clamp), "limit": word,
		"checked_add": checked(addq), "checked_sub": checked(subq), "i64_add": add, "i64_sub": fold(subq, 0),

		"u64_eq": compare(equal), "u64_ne": compare(notEqual), "u64_lt": compare(below),
		"u64_le": compare(belowOrEqual), "u64_gt": compare(above), "u64_ge": compare(aboveOrEqual),
		"f64_eq": floatEqual, "f64_ne": then(floatEqual, with(xorq, 1)),
		"f64_gt": floatAbove(above, 0, 1), "f64_ge": floatAbove(aboveOrEqual, 0, 1),
		"f64_lt": floatAbove(above, 1, 0), "f64_le": floatAbove(aboveOrEqual, 1, 0),
		"select": choose, "select_u64": choose, "select_f64": choose,

		"hash": then(word, hash), "scatter": then(word, hash), "splitmix64": then(word, hash),
		"hash_add": then(add, hash), "hash_xor": then(xor, hash), "hash_range": then(word, hash, modConstant),
		"xxh3": then(word, xxh3), "xxhash3": then(word, xxh3),
		"coin_flip": then(word, coinFlip), "fair_coin": then(word, hash, with(andq, 1)),
		"unfair_coin": then(word, hash, toFloat, unit, belowShare),

		"f64_add": floatOperator(addsd), "f64_sub": floatOperator(subsd), "f64_mul": floatOperator(mulsd),
		"f64_div": floatDivide, "sqrt": then(floatArg, squareRoot), "abs_f64": then(word, with(andq, math.MaxInt64)),
		"to_f64": then(word, toFloat), "unit_interval": then(word, toFloat, unit), "lerp": then(floatArg, affine, meetEnd),
		"scale_range": then(word, toFloat, unit, affine, meetEnd), "hash_interval": then(word, hash, toFloat, unit, affine),
		"clamp_f64": clampFloat, "f64_to_u64": truncate, "trunc_u64": truncate, "floor_to_u64": truncate,
		"round_to_u64": round, "round_u64": round,
	}
})

// operators has the lowerings of what the checker declares for the types of an operator's operands.
var operators = sync.OnceValue(func() map[string]lowering {
	sub := fold(subq, 0)
	all := map[string]lowering{
		"if": choose, "remainder": floatRemainder, "decimal_neg": then(word, with(imulq, math.MaxUint64)),
		"date_difference": sub, "timestamp_difference": then(sub, toMillis),
	}
	for name, l := range map[string]lowering{
		"eq": compareExact(equal, equal), "ne": compareExact(notEqual, notEqual),
		"lt": compareExact(less, below), "le": compareExact(lessOrEqual, belowOrEqual),
		"gt": compareExact(greater, above), "ge": compareExact(greaterOrEqual, aboveOrEqual),
	} {
		all["int_"+name], all["fixed_"+name] = l, l
	}
	return all
})

// then passes the result of a lowering through stages.
func then(first lowering, stages ...stage) lowering {
	return func(e *emitter, n *graph.Node) register {
		result := first(e, n)
		for _, s := range stages {
			result = s(e, n)
		}
		return result
	}
}

// adapter lowers a conversion that cannot fail.
func adapter(from, to value.Type) lowering {
	switch {
	case from.IsLogical():
		return logicalAdapter(from, to)
	case from == value.F16 || to == value.F16:
		return nil
	case from == value.F64 && to == value.Bool:
		return then(word, floatIsTrue(math.MaxInt64, math.Float64bits(math.Inf(1))))
	case from == value.F32 && to == value.Bool:
		return then(word, floatIsTrue(math.MaxInt32, uint64(math.Float32bits(float32(math.Inf(1))))))
	case from == value.F32:
		return then(floatArg, widen)
	case to == value.Bool:
		return then(word, isNotZero)
	case from == value.U64 && to == value.F64:
		return then(word, toFloat)
	case to == value.F64:
		return then(word, signedToFloat(cvtsq2sd))
	case to == value.F32:
		return then(word, signedToFloat(cvtsq2ss))
	default: // A wider integer has the same word.
		return word
	}
}
