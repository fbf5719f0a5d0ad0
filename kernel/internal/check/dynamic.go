package check

import (
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// compareDynamic declares a comparison that goes by the types that its operands have when it runs. Numbers compare
// exactly, and anything else by its text.
func compareDynamic(op string) *fn.Decl {
	holds := orders[op]
	return &fn.Decl{Name: "dyn_" + comparisons[op], Sig: "(a: any, b: any) -> u64", Body: fn.General(func(r *fn.Row) error {
		a, b := r.Arg(0), r.Arg(1)
		x, y := number(a), number(b)
		switch {
		case x != nil && y != nil:
			r.SetWord(0, holds[1+x.Cmp(y)])
		case op == "==" || op == "!=":
			r.SetWord(0, holds[1+cmp.Compare(a.String(), b.String())])
		default:
			return fmt.Errorf("%w: '%s' does not apply to %s and %s", value.ErrTypeMismatch, op, a.Type, b.Type)
		}
		return nil
	})}
}

func number(v value.Value) *big.Float {
	switch {
	case isWhole(v.Type):
		return new(big.Float).SetInt(v.BigInt())
	case v.Type.IsFloat() && !math.IsNaN(v.Float()):
		return big.NewFloat(v.Float())
	default:
		return nil
	}
}
