package check

import (
	"cmp"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// orders says, for each comparison, whether it holds when the left side is less, equal and greater.
var orders = map[string][3]uint64{
	"==": {0, 1, 0}, "!=": {1, 0, 1}, "<": {1, 0, 0}, "<=": {1, 1, 0}, ">": {0, 0, 1}, ">=": {0, 1, 1},
}

// compareIntegers declares an exact comparison of two integers of any widths and signs.
func compareIntegers(op string, a, b value.Type) *fn.Decl {
	holds := orders[op]
	decl := &fn.Decl{Name: "int_" + comparisons[op], Sig: "(a: any, b: any) -> u64", Origin: fn.Operator, Truth: true}
	if !a.IsWord() || !b.IsWord() {
		decl.Body = fn.General(func(r *fn.Row) error {
			r.SetWord(0, holds[1+r.Arg(0).BigInt().Cmp(r.Arg(1).BigInt())])
			return nil
		})
		return decl
	}
	signA, signB := value.Bit(a.IsSigned())<<63, value.Bit(b.IsSigned())<<63
	decl.Body = fn.Map2(func(x, y uint64) uint64 {
		// A negative number is below any other; two of one sign are in the order of their words.
		return holds[1+cmp.Or(cmp.Compare(y&signB, x&signA), cmp.Compare(x, y))]
	})
	return decl
}

func isWhole(t value.Type) bool { return t.IsInteger() || t == value.Bool }
