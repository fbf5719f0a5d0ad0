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
			w := New([]Piece{{Form: form}, {Literal: "\n"}}, []value.Type{typ}).NewWriter()
			for longest := range 2 * maxEnclosed {
				rows, next := batchRows+r.IntN(80), source(r, typ)
				col := value.NewColumn(typ, rows)
				var want []byte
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
					want = append(AppendValue(want, form, v), '\n')
				}
				require.Equal(t, string(want), string(w.AppendRows(nil, []*value.Column{col}, rows)))
			}
		}
	}
}
