package textplan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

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
