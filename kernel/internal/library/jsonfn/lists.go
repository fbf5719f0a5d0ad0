package jsonfn

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/floats"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// lists declares the functions on text in brackets. They split at every comma, and so know nothing of nesting.
func lists() []fn.Decl {
	return []fn.Decl{
		{
			Name: "array_len", Sig: "(input: str) -> u64", Body: fn.Map1(listLength),
			Doc: "Counts the comma-separated pieces of text in brackets, and gives 0 for other text.",
		},
		{
			Name: "array_at", Sig: "(array: str, index: u64) -> str", Body: fn.Text2(appendPiece),
			Doc: "Gives one comma-separated piece of text in brackets, trimmed; the index wraps around.",
		},
		{
			Name: "normalize_vector", Sig: "(vector: str) -> str", Body: fn.TryText1(appendNormalized),
			Doc: "Scales a list of numbers such as [3,4] to length 1; other text and a zero vector stay as they are.",
		},
		{
			Name: "random_vector", Sig: "(seed: u64, dim: u64, const min: f64 = 0.0, const max: f64 = 1.0) -> str",
			Doc:   "Writes a list of dim floats from min to max, which depend only on the seed.",
			Build: randomVector,
		},
	}
}

// listItems is what stands between the brackets, and is empty for text that has none.
func listItems(text string) string {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") {
		return ""
	}
	return text[1 : len(text)-1]
}

func listLength(text string) uint64 {
	items := listItems(text)
	return uint64(strings.Count(items, ",")) + value.Bit(items != "")
}

func appendPiece(dst []byte, text string, index uint64) []byte {
	rest := listItems(text)
	for range index % max(listLength(text), 1) {
		_, rest, _ = strings.Cut(rest, ",")
	}
	piece, _, _ := strings.Cut(rest, ",")
	return append(dst, strings.TrimSpace(piece)...)
}

// numbers yields each piece as a decimal number, or as NaN if it is none.
func numbers(items string) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for piece := range strings.SplitSeq(items, ",") {
			x, err := strconv.ParseFloat(strings.TrimSpace(piece), 64)
			if err != nil || strings.ContainsAny(piece, "xX_") {
				x = math.NaN()
			}
			if !yield(x) {
				return
			}
		}
	}
}

func appendNormalized(dst []byte, text string) ([]byte, error) {
	items, largest := listItems(text), 0.0
	for x := range numbers(items) {
		largest = max(largest, math.Abs(x))
	}
	if largest == 0 || !value.IsFinite(largest) {
		return append(dst, text...), nil
	}
	// A power of two as the unit changes no digit, and keeps the squares within the range of a float.
	_, exponent := math.Frexp(largest)
	unit, squares := math.Ldexp(0.5, exponent), 0.0
	for x := range numbers(items) {
		squares += float64((x / unit) * (x / unit))
	}
	norm := math.Sqrt(squares)
	return appendList(dst, func(yield func(float64) bool) {
		numbers(items)(func(x float64) bool { return yield(x / unit / norm) })
	})
}

func randomVector(c *fn.Call) (fn.Body, error) {
	low := c.F64(0)
	width, err := floats.Span(low, c.F64(1))
	return fn.TryText2(func(dst []byte, state, dim uint64) ([]byte, error) {
		if dim >= value.MaxSize/2 {
			return nil, value.ErrTooLarge
		}
		return appendList(dst, func(yield func(float64) bool) {
			for range dim {
				if state = simd.XXH3Word(state); !yield(low + float64(width*simd.UnitWord(state))) {
					return
				}
			}
		})
	}), err
}

func appendList(dst []byte, elements iter.Seq[float64]) ([]byte, error) {
	limit, separator := len(dst)+value.MaxSize, ""
	dst = append(dst, '[')
	for x := range elements {
		if dst, separator = value.AppendPlainFloat(append(dst, separator...), x), ","; len(dst) >= limit {
			return nil, value.ErrTooLarge
		}
	}
	return append(dst, ']'), nil
}
