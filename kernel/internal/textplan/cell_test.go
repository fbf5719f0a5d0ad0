package textplan

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestCellsOnEveryPath(t *testing.T) {
	for _, c := range []struct {
		piece      Piece
		text, want string
	}{
		{Piece{Form: CSV, Alone: true}, `\.`, `"\."`},
		{Piece{Form: Spreadsheet, Alone: true}, `\.`, `"\."`},
		{Piece{Form: CSV, Alone: true}, `\..`, `\..`},
		{Piece{Form: CSV}, `\.`, `\.`},
		{Piece{Form: TSV}, "a\tb", `a\tb`},
		{Piece{Form: TSV}, "a\r\nb", `a\r\nb`},
		{Piece{Form: TSV}, `\N`, `\\N`},
		{Piece{Form: TSV}, `a,"b" é`, `a,"b" é`},
		{Piece{Form: TSV}, "", ""},
		{Piece{Form: Map}, "a b=c", `"a b=c"`},
		{Piece{Form: Map}, "k=v w_2=", `"k=v w_2="`},
		{Piece{Form: Map}, "a\nb", `"a\nb"`},
		{Piece{Form: Map}, `"a"`, `"\"a\""`},
		{Piece{Form: Map}, `x=a "b" = c?d=e`, `x=a "b" = c?d=e`},
	} {
		v, plain := value.OfStr(c.text), value.OfStr("plain")
		w := New([]Piece{c.piece, {Literal: "\n"}}, []value.Type{value.Str}).NewWriter()
		for _, rows := range []int{1, 40} {
			mixed, uniform := value.NewColumn(value.Str, rows), value.NewColumn(value.Str, rows)
			for range rows - 1 {
				mixed.Push(plain)
			}
			mixed.Push(v)
			uniform.Repeat(v, rows)
			assert.Equal(t, strings.Repeat("plain\n", rows-1)+c.want+"\n", string(w.AppendRows(nil, []*value.Column{mixed}, rows)))
			assert.Equal(t, strings.Repeat(c.want+"\n", rows), string(w.AppendRows(nil, []*value.Column{uniform}, rows)))
		}
		assert.Equal(t, c.want, string(AppendCell(nil, c.piece.Form, c.text, ",", c.piece.Alone)))
	}
}

func TestNoneInTSV(t *testing.T) {
	w := New([]Piece{{Form: TSV}, {Literal: "\n"}}, []value.Type{value.U64}).NewWriter()
	col := value.NewColumn(value.U64, 20)
	for range 10 {
		col.Push(value.OfU64(7))
		col.Push(value.Value{})
	}
	assert.Equal(t, strings.Repeat("7\n\\N\n", 10), string(w.AppendRows(nil, []*value.Column{col}, 20)))
}

func TestDelimitedAndSQLColumnsEqualTheirCells(t *testing.T) {
	for seed := range uint64(4000) {
		r := rand.New(rand.NewPCG(seed, 4))
		p := Piece{Form: pick(r, SQL, CSV, Spreadsheet)}
		if p.Form != SQL {
			p.Delimiter = pick(r, ";", ";", "|", "\t", " ", ":", "=", "<", "'", "@", "é")
		}
		w := New([]Piece{p, {Literal: "\n"}}, []value.Type{value.U64}).NewWriter()
		for range 2 { // The second batch finds the scratch space of the first.
			rows := batchRows + r.IntN(20)
			col := randomColumn(r, rows, true)
			if r.IntN(4) == 0 {
				col = timesSince1970(r, rows)
			}
			var want []byte
			for row := range rows {
				want = append(w.plan.steps[0].cell(want, col.Value(row)), '\n')
			}
			require.Equal(t, string(want), string(w.AppendRows(nil, []*value.Column{col}, rows)), "seed %d", seed)
		}
	}
}

func timesSince1970(r *rand.Rand, rows int) *value.Column {
	col := value.NewColumn(value.Timestamp, rows)
	for range rows {
		v := value.Value{Type: value.Timestamp, Word: r.Uint64N(value.MaxTimestamp) / 1000 * 1000}
		if r.IntN(20) == 0 {
			v = pick(r, value.Value{}, value.Value{Type: v.Type, Word: v.Word + 1}, value.Value{Type: v.Type, Word: 1<<64 - 616})
		}
		col.Push(v)
	}
	return col
}
