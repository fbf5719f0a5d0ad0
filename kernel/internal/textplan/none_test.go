package textplan

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestQuotedColumnsWithNoneEqualTheirCells(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, form := range []Form{JSON, SQL, HoleValue} {
		for _, typ := range []value.Type{value.Str, value.Timestamp, value.Date, value.UUID} {
			plan := New([]Piece{{Form: form}, {Literal: ", "}, {Form: form}, {Literal: "\n"}}, []value.Type{typ})
			w, fill := plan.NewWriter(), plan.Body().NewColumns()
			for longest := range 100 {
				rows, next := batchRows+r.IntN(80), source(r, typ)
				col := value.NewColumn(typ, rows)
				want := []byte("before")
				for range rows {
					v := next()
					switch {
					case r.IntN(5) == 0:
						v = value.Value{}
					case typ == value.Str && longest%3 > 0:
						v.Span = strings.Repeat("abcdefg", longest)[:pick(r, longest, r.IntN(longest+1))]
					case typ == value.Timestamp && longest%2 == 0:
						v.Word = 1000 * r.Uint64N(1<<42)
					}
					col.Push(v)
					want = append(AppendValue(want, form, v), ", "...)
					want = append(AppendValue(want, form, v), '\n')
				}
				require.Equal(t, string(want), string(w.AppendRows([]byte("before"), []*value.Column{col}, rows)))
				out := value.NewColumn(value.Str, rows)
				out.Words = out.Words[:rows]
				require.NoError(t, fill([]*value.Column{out}, []*value.Column{col}))
				require.Equal(t, string(want), "before"+string(out.Bytes))
			}
		}
	}
}
