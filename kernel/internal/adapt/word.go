package adapt

import (
	"fmt"
	"math"
	"math/big"

	"github.com/x448/float16"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// toWord converts a scalar or an encoding to a word type.
func toWord(v value.Value, to value.Type) (uint64, error) {
	switch from := v.Type; {
	case from.IsLogical() || to.IsLogical():
		return logicalToWord(v, to)
	case from.IsFloat():
		return floatToWord(v.Float(), to)
	case from.IsWord():
		return integerToWord(v.Word, from.IsSigned() && int64(v.Word) < 0, to)
	case from == value.Str:
		return parseWord(v.Span, to)
	case from == value.JSON:
		return jsonToWord(v.Span, to)
	case from == value.Bytes:
		return bytesToWord(v.Span, to)
	default:
		return wideToWord(v.BigInt(), to)
	}
}

// integerToWord converts w, which is in two's complement if negative.
func integerToWord(w uint64, negative bool, to value.Type) (uint64, error) {
	spare := 64 - 8*to.Size()
	switch {
	case to == value.Bool:
		return value.Bit(w != 0), nil
	case to == value.F32 && negative: // Going through f64 would round twice.
		return uint64(math.Float32bits(float32(int64(w)))), nil
	case to == value.F32:
		return uint64(math.Float32bits(float32(w))), nil
	case to.IsFloat() && negative:
		return nearest(float64(int64(w)), to), nil
	case to.IsFloat():
		return nearest(float64(w), to), nil
	case to.IsUnsigned() && !negative && w <= math.MaxUint64>>spare,
		to.IsSigned() && !negative && w <= math.MaxInt64>>spare,
		to.IsSigned() && negative && int64(w) >= math.MinInt64>>spare:
		return w, nil
	default:
		return 0, errRange
	}
}

func floatToWord(x float64, to value.Type) (uint64, error) {
	switch {
	case to == value.Bool:
		return value.Bit(isTrue(x)), nil
	case to.IsFloat():
		return nearest(x, to), nil
	case !value.IsFinite(x):
		return 0, errNotFinite
	case x < -(1<<63) || x >= 1<<64:
		return 0, errRange
	case x <= -1:
		return integerToWord(uint64(int64(x)), true, to)
	default:
		return integerToWord(uint64(max(x, 0)), false, to)
	}
}

func wideToWord(n *big.Int, to value.Type) (uint64, error) {
	switch {
	case n.IsUint64():
		return integerToWord(n.Uint64(), false, to)
	case n.IsInt64():
		return integerToWord(uint64(n.Int64()), true, to)
	case to == value.Bool:
		return 1, nil
	case to == value.F32:
		x, _ := new(big.Float).SetInt(n).Float32()
		return uint64(math.Float32bits(x)), nil
	case to.IsFloat():
		x, _ := n.Float64()
		return nearest(x, to), nil
	default:
		return 0, errRange
	}
}

func bytesToWord(span string, to value.Type) (uint64, error) {
	if err := checkLength(span, to.Size()); err != nil {
		return 0, err
	}
	if to == value.Bool {
		return value.Bit(span[0] != 0), nil
	}
	return value.FromLittleEndian(to, span).Word, nil
}

func checkLength(span string, size int) error {
	if len(span) != size {
		return fmt.Errorf("its length is %d, not %d", len(span), size)
	}
	return nil
}

// nearest gives the bits of the float of the given type that is nearest to x.
func nearest(x float64, to value.Type) uint64 {
	if to == value.F64 {
		return math.Float64bits(x)
	}
	narrow := float32(x)
	w := math.Float32bits(narrow)
	if to == value.F32 {
		return uint64(w)
	}
	// Rounding to odd on the way keeps a number that is nearly a tie from becoming one.
	if float64(narrow) != x && value.IsFinite(x) {
		w = (w - uint32(value.Bit(math.Abs(float64(narrow)) > math.Abs(x)))) | 1
	}
	return uint64(float16.Fromfloat32(math.Float32frombits(w)).Bits())
}

func isTrue(x float64) bool { return math.Abs(x) > 0 }
