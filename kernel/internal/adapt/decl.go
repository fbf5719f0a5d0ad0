package adapt

import (
	"fmt"
	"math"
	"strconv"

	"github.com/pdrun/pdrun/kernel/internal/decimal"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Decl declares the node that converts one wire as Convert does. From dyn, it goes by the type of each value.
func Decl(from, to value.Type) *fn.Decl {
	return &fn.Decl{
		Name:    fmt.Sprintf("%s_as_%s", from, to),
		Sig:     fmt.Sprintf("(input: %s) -> %s", from, to),
		Origin:  fn.Adapter,
		Unnamed: from == value.Dyn,
		Body:    body(from, to),
	}
}

func body(from, to value.Type) fn.Body {
	switch {
	case from.IsInteger() && to.IsInteger() && from.IsWord() && to.IsWord() && !InGraph(from, to):
		largest := uint64(math.MaxUint64) >> (64 - 8*to.Size()) >> value.Bit(to.IsSigned())
		return scaled(narrowingBody(from, to), 1, min(largest, math.MaxInt64))
	case from == value.F64 && to.IsDecimal():
		return floatToDecimal(to)
	case from == value.Str && to == value.UUID:
		body := checkedBody(to)
		body.NewColumns = parseUUIDs
		return body
	case from != to && from.IsLogical() && from.IsWord() && to.IsWord() && InGraph(from, to):
		return wideningBody(from, to)
	case from != to && Boundary(from, to) && from.IsWord() && to.IsWord() && (from.IsLogical() || to.IsLogical()):
		return logicalBody(from, to)
	case from == to || from == value.Dyn || to == value.Dyn || !from.IsWord() || !InGraph(from, to):
		return checkedBody(to)
	case to.IsWord():
		return wordBody(from, to)
	default:
		return spanBody(from, to)
	}
}

func checkedBody(to value.Type) fn.Body {
	return fn.General(func(r *fn.Row) error {
		v := r.Arg(0)
		if v.Type == to || v.IsNone() || to == value.Dyn {
			return r.Set(0, v)
		}
		if to.IsWord() {
			w, err := convertWord(v, to)
			r.SetWord(0, w)
			return err
		}
		b, err := convertSpan(r.Buffer(0), v, to)
		if err != nil {
			return err
		}
		return r.SetSpan(0, b)
	})
}

// wideningBody converts a date or a decimal to a word that holds all of its values.
func wideningBody(from, to value.Type) fn.Body {
	if to == value.F64 {
		return fn.Map1(func(n int64) float64 { return decimal.ToFloat(n, from.Scale()) })
	}
	factor := uint64(value.MicrosPerDay)
	if to.IsDecimal() {
		factor = uint64(value.Pow10(to.Scale() - from.Scale()))
	}
	return fn.Map1(func(w uint64) uint64 { return w * factor }).Tuned(simd.With(simd.MulConst, factor))
}

// floatToDecimal leaves a column in which a row fails to the body's own loop, which marks such rows.
func floatToDecimal(to value.Type) fn.Body {
	body := fn.Try1(func(x float64) (int64, error) {
		n, err := decimal.FromFloat(x, to)
		if err != nil {
			return 0, mismatch(value.OfF64(x), to, err)
		}
		return n, nil
	})
	newLoop := body.NewColumns
	body.NewColumns = func() fn.Columns {
		loop := newLoop()
		return func(out, in []*value.Column) error {
			if decimal.FromFloats(out[0].Words, in[0].Words, to) {
				return nil
			}
			return loop(out, in)
		}
	}
	return body
}

// logicalBody converts between words of which one is a time or a decimal.
func logicalBody(from, to value.Type) fn.Body {
	body := fn.Try1(func(w uint64) (uint64, error) {
		v := value.Value{Type: from, Word: w}
		w, err := logicalToWord(v, to)
		if err != nil {
			return 0, mismatch(v, to, err)
		}
		return w, nil
	})
	if !to.IsDecimal() || !from.IsInteger() && !from.IsDecimal() || from.Scale() > to.Scale() {
		return body
	}
	zeros := to.Scale() - from.Scale()
	return scaled(body, uint64(value.Pow10(zeros)), uint64(value.Pow10(to.Precision()-zeros))-1)
}

// scaled speeds up a conversion that multiplies each word up to largest by factor. A column that has any other word,
// such as a negative one, takes the body's own loop.
func scaled(body fn.Body, factor, largest uint64) fn.Body {
	newLoop := body.NewColumns
	body.NewColumns = func() fn.Columns {
		loop := newLoop()
		return func(out, in []*value.Column) error {
			words, greatest := out[0].Words, uint64(0)
			for i, w := range in[0].Words[:len(words)] {
				words[i], greatest = w*factor, max(greatest, w)
			}
			if greatest > largest {
				return loop(out, in)
			}
			return nil
		}
	}
	return body
}

// narrowingBody converts between integers, and fails for one that is out of range.
func narrowingBody(from, to value.Type) fn.Body {
	signed := from.IsSigned()
	return fn.Try1(func(w uint64) (uint64, error) {
		if _, err := integerToWord(w, signed && int64(w) < 0, to); err != nil {
			return 0, mismatch(value.Value{Type: from, Word: w}, to, err)
		}
		return w, nil
	})
}

// wordBody is a conversion between words that cannot fail.
func wordBody(from, to value.Type) fn.Body {
	switch {
	case from == value.F64 && to == value.Bool:
		return fn.Map1(isTrue)
	case from.IsFloat() || to == value.F16 || to == value.F32:
		return fn.Map1(func(w uint64) uint64 {
			w, _ = toWord(value.Value{Type: from, Word: w}, to)
			return w
		})
	case to == value.Bool:
		return fn.Map1(func(w uint64) bool { return w != 0 })
	case to == value.F64 && from == value.U64:
		return fn.Map1(simd.FloatWord).Tuned(simd.Unary(simd.ToFloat))
	case to == value.F64:
		return fn.Map1(func(w int64) float64 { return float64(w) }).Tuned(signedToFloat)
	default: // A wider integer has the same word.
		return fn.Same()
	}
}

func signedToFloat(out *value.Column, in []*value.Column) error {
	words := out.Words
	for i, w := range in[0].Words[:len(words)] {
		words[i] = value.OfF64(float64(int64(w))).Word
	}
	return nil
}

// spanBody is a conversion from a word to a span that cannot fail.
func spanBody(from, to value.Type) fn.Body {
	switch {
	case isText(to) && from.IsUnsigned():
		return fn.Text1(func(dst []byte, w uint64) []byte { return strconv.AppendUint(dst, w, 10) })
	case to == value.Str && from == value.F64:
		return fn.Text1(value.AppendPlainFloat)
	default:
		return fn.Text1(func(dst []byte, w uint64) []byte {
			dst, _ = appendSpan(dst, value.Value{Type: from, Word: w}, to)
			return dst
		})
	}
}
