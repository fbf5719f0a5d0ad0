//go:build linux && amd64 && !purego

package native

import (
	"math"
	"sync"

	"github.com/twitchyliquid64/golang-asm/obj/x86"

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
	case n.Decl.Origin == fn.Adapter:
		return adapter(n.Args[0].Type(), n.Types[0])
	default:
		return nil
	}
}

var lowerings = sync.OnceValue(func() map[string]lowering {
	add, mul, xor := fold(x86.AADDQ, 0), fold(x86.AIMULQ, 1), fold(x86.AXORQ, 0)
	return map[string]lowering{
		"u64_add": add, "sum": add, "u64_mul": mul, "product": mul, "u64_sub": fold(x86.ASUBQ, 0),
		"u64_and": fold(x86.AANDQ, 0), "u64_or": fold(x86.AORQ, 0), "u64_xor": xor,
		"u64_not": then(word, with(x86.AXORQ, math.MaxUint64)),
		"u64_shl": shift(x86.ASHLQ), "u64_shr": shift(x86.ASHRQ),
		"add": then(word, withConstant(x86.AADDQ)), "mul": then(word, withConstant(x86.AIMULQ)),
		"div": then(word, divConstant), "mod": then(word, modConstant),
		"u64_div": division(ax), "u64_mod": division(dx),
		"min": extreme(x86.ACMOVQHI, math.MaxUint64), "max": extreme(x86.ACMOVQCS, 0),
		"clamp": then(word, clamp), "limit": word,

		"u64_eq": compare(x86.ASETEQ), "u64_ne": compare(x86.ASETNE), "u64_lt": compare(x86.ASETCS),
		"u64_le": compare(x86.ASETLS), "u64_gt": compare(x86.ASETHI), "u64_ge": compare(x86.ASETCC),
		"f64_eq": floatEqual, "f64_ne": then(floatEqual, with(x86.AXORQ, 1)),
		"f64_gt": floatAbove(x86.ASETHI, 0, 1), "f64_ge": floatAbove(x86.ASETCC, 0, 1),
		"f64_lt": floatAbove(x86.ASETHI, 1, 0), "f64_le": floatAbove(x86.ASETCC, 1, 0),
		"select": choose, "select_u64": choose, "select_f64": choose,

		"hash": then(word, hash), "scatter": then(word, hash), "splitmix64": then(word, hash),
		"hash_add": then(add, hash), "hash_xor": then(xor, hash), "hash_range": then(word, hash, modConstant),
		"xxh3": then(word, xxh3), "xxhash3": then(word, xxh3),
		"coin_flip": then(word, coinFlip), "fair_coin": then(word, hash, with(x86.AANDQ, 1)),

		"f64_add": floatOperator(x86.AADDSD), "f64_sub": floatOperator(x86.ASUBSD), "f64_mul": floatOperator(x86.AMULSD),
		"f64_div": floatDivide, "sqrt": then(floatArg, squareRoot), "abs_f64": then(word, with(x86.AANDQ, math.MaxInt64)),
		"to_f64": then(word, toFloat), "unit_interval": then(word, toFloat, unit), "lerp": then(floatArg, affine, meetEnd),
		"scale_range": then(word, toFloat, unit, affine, meetEnd), "hash_interval": then(word, hash, toFloat, unit, affine),
	}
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
		return then(word, signedToFloat(x86.ACVTSQ2SD))
	case to == value.F32:
		return then(word, signedToFloat(x86.ACVTSQ2SS))
	default: // A wider integer has the same word.
		return word
	}
}
