package textplan

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Mantissas of every length at every exponent bring out powers of two and ties, and their neighbours the near misses.
func TestShortestDigitsEqualTheScalarForms(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for exponent := -20; exponent <= 56; exponent++ {
		var floats []float64
		for spare := range 53 {
			x := math.Ldexp(float64((r.Uint64()>>11|1<<52)>>spare<<spare), exponent-52) * pick(r, 1.0, -1)
			floats = append(floats, x, math.Nextafter(x, 0), math.Nextafter(x, 2*x), math.Round(x*10)/10, randomFloat(r))
		}
		checkFloats(t, append(floats, 0, math.Copysign(0, -1), 1e-4, math.Nextafter(1e-4, 0), -math.MaxFloat64, 5e-324))
	}
}

// checkFloats holds both paths to the reference: for the floats alone, and in vectors of each width.
func checkFloats(t *testing.T, floats []float64) {
	t.Helper()
	doubles, d := value.AppendLanes[float64](nil, len(floats))
	singles, s := value.AppendLanes[float32](nil, len(floats))
	alone, wide, narrow := value.NewColumn(value.F64, 1), value.NewColumn(value.VecF64, 1), value.NewColumn(value.VecF32, 1)
	for i, x := range floats {
		d[i], s[i] = x, float32(x)
		alone.Push(value.OfF64(x))
	}
	for _, n := range [batchRows]int{0, 1, 2, len(floats), 3, 5} {
		wide.Push(value.Value{Span: value.View(doubles[:8*n]), Type: value.VecF64})
		narrow.Push(value.Value{Span: value.View(singles[:4*n]), Type: value.VecF32})
	}
	for _, col := range []*value.Column{alone, wide, narrow} {
		for _, form := range []Form{Plain, CSV, JSON} {
			pieces, cols := []Piece{{Form: form}, {Literal: "\n"}}, []*value.Column{col}
			want := strings.Join(referenceRows(pieces, cols), "")
			var rows []byte
			for i := range col.Words {
				rows = append(form.encode(rows, col.Value(i)), '\n')
			}
			require.Equal(t, want, string(rows), "%s in form %d", col.Type, form)
			got := New(pieces, typesOf(cols)).NewWriter().AppendRows(nil, cols, len(col.Words))
			require.Equal(t, want, string(got), "a column of %s in form %d", col.Type, form)
		}
	}
}
