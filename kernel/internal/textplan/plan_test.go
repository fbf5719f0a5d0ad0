package textplan

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// reference states the forms and formats as plainly as it can.
func reference(p Piece, v value.Value) string {
	s, f := v.String(), p.Format
	switch {
	case p.Form == Literal:
		return p.Literal
	case f.Fixed && v.Type.IsFloat():
		s = string(value.AppendFixed(nil, v.Float(), f.Decimals))
	case f.Fixed && v.Type.IsDecimal():
		if s = big.NewRat(int64(v.Word), value.Pow10(v.Type.Scale())).FloatString(f.Decimals); strings.Trim(s, "-0.") == "" {
			s = strings.TrimPrefix(s, "-")
		}
	case f.Fixed && f.Decimals > 0 && v.Type.IsSigned():
		s = v.String() + "." + strings.Repeat("0", f.Decimals)
	case f.Radix != 0 && isIntegerWord(v.Type):
		s = fmt.Sprintf("%"+string(f.Radix), v.BigInt())
	case p.Form == Plain && v.Type.IsFloat():
		s = string(value.AppendPlainFloat(nil, v.Shown()))
	case p.Form == Plain && v.Type == value.Bytes:
		s = string(value.AppendLossy(nil, v.Span))
	case p.Form == JSONValue && v.Type == value.Bytes:
		s = `"` + base64.StdEncoding.EncodeToString([]byte(v.Span)) + `"`
	case p.Form.isJSON():
		s = string(value.AppendJSON(nil, v))
	case p.Form == Escaped:
		s = string(value.AppendEscaped(nil, s))
	case p.Form.isCSV() && !v.IsNone():
		if p.Form == Spreadsheet && isText(v.Type) && strings.IndexAny(s, "=+-@\t\r") == 0 {
			s = "'" + s
		}
		if s == "" || strings.ContainsAny(s, ",\"\n\r") {
			s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
		}
	}
	n := max(f.Width-utf8.RuneCountInString(s), 0)
	switch {
	case v.IsNone() || v.Type == value.Bool:
		return s
	case f.Left:
		return s + strings.Repeat(" ", n)
	case f.Zero && (v.Type.IsInteger() || v.Type.IsFloat() || v.Type.IsDecimal()):
		digits := strings.TrimPrefix(s, "-")
		return s[:len(s)-len(digits)] + strings.Repeat("0", n) + digits
	default:
		return strings.Repeat(" ", n) + s
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomUint(r *rand.Rand) uint64 {
	power := uint64(math.Pow10(r.IntN(20)))
	return pick(r, r.Uint64(), r.Uint64()>>r.IntN(64), power, power-1, r.Uint64()/power*power-r.Uint64N(2), math.MaxUint64)
}

func randomFloat(r *rand.Rand) float64 {
	short := float64(r.Uint64()>>r.IntN(64)) / math.Pow10(r.IntN(9))
	return pick(r, 1.0, -1) * pick(r,
		short, short, math.Nextafter(short, 0), r.Float64(), math.Float64frombits(r.Uint64()),
		float64(r.IntN(1<<12))/float64(int(1)<<r.IntN(14)), math.Pow10(r.IntN(30)-10),
		pick(r, 0, math.Inf(1), math.NaN(), 0.99999999999, 999999999.999999, 1<<52, 1<<53),
	)
}

// source makes values of a type that share a range or an alphabet, as those of one column do.
func source(r *rand.Rand, t value.Type) func() value.Value {
	bound := max(randomUint(r), 1)
	negative := r.IntN(2) == 0
	letters := []rune("abcXYZ 019<é世¬\x7f" + pick(r, "", "", "", ",", `"`, "\n", "\r", `\`, "\x00", "\x1f", "=+-@\t", "'", ";", "|", `"""""""`))
	least, spread := r.IntN(3), pick(r, 1, 5, 16, 40, 200)
	return func() value.Value {
		v := value.Value{Type: t}
		switch {
		case t == value.Dyn:
			return source(r, randomType(r))()
		case t == value.Bool:
			v.Word = r.Uint64N(2)
		case t == value.F64:
			v = value.OfF64(randomFloat(r))
		case t == value.Date:
			v.Word = uint64(value.MinDate + r.Int64N(value.MaxDate-value.MinDate+1))
		case t == value.Timestamp:
			unit := pick[int64](r, 1, 1000)
			v.Word = uint64((value.MinTimestamp + r.Int64N(value.MaxTimestamp-value.MinTimestamp)) / unit * unit)
		case t.IsDecimal():
			if v.Word = uint64(r.Int64N(value.Pow10(r.IntN(t.Precision() + 1)))); negative && r.IntN(2) == 0 {
				v.Word = -v.Word
			}
		case t == value.StrList:
			v.Span = "[" + string(value.AppendJSON(nil, source(r, value.Str)())) + pick(r, "]", `,"b"]`)
		case t.IsWord():
			if v.Word = pick(r, randomUint(r)%bound, bound); t.IsSigned() && negative && r.IntN(2) == 0 {
				v.Word = pick(r, -v.Word, -v.Word, -v.Word, -bound, -(bound & (1 << 63)))
			}
		case isText(t):
			var text []rune
			for range least + r.IntN(spread) {
				text = append(text, pick(r, letters...))
			}
			v.Span = string(text)
		default:
			b := make([]byte, 16)
			for i := range b {
				b[i] = byte(r.Uint32())
			}
			if t == value.Bytes || t.IsVector() {
				b = b[:8*r.IntN(3)]
			}
			v.Span = string(b)
		}
		return v
	}
}

// randomType is any type up to the registers. The decimals together count as a few.
func randomType(r *rand.Rand) value.Type {
	for {
		if t := value.Type(1 + r.IntN(int(value.RegF64))); !t.IsDecimal() || r.IntN(40) == 0 {
			return t
		}
	}
}

func randomColumn(r *rand.Rand, rows int, withNone bool) *value.Column {
	t := pick(r, value.U64, value.U64, value.I64, value.F64, value.Str, value.Str, value.Str, value.JSON, value.Bool,
		value.Bytes, value.Dyn, value.Decimal(18, pick(r, 0, 2, 18, r.IntN(19))), randomType(r), randomType(r))
	col, next := value.NewColumn(t, rows), source(r, t)
	withNone = withNone && r.IntN(5) == 0
	draw := func() value.Value {
		if withNone && r.IntN(3) == 0 {
			return value.Value{}
		}
		return next()
	}
	switch kind := r.IntN(8); {
	case kind == 0:
		col.Repeat(draw(), rows)
	case kind <= 2 && t == value.Str:
		entries := make([]string, pick(r, 3, 200))
		for i := range entries {
			entries[i] = next().Span
		}
		dict := value.NewDictionary(entries)
		for range rows {
			col.Words = append(col.Words, pick(r, dict.Spans...))
		}
		col.Bytes = dict.Bytes
	default:
		for range rows {
			col.Push(draw())
		}
	}
	// What lies past the rows must not matter.
	for i, spare := 0, col.Bytes[len(col.Bytes):cap(col.Bytes)]; i < len(spare); i++ {
		spare[i] = '"'
	}
	for i, spare := 0, col.Words[rows:cap(col.Words)]; i < len(spare); i++ {
		spare[i] = r.Uint64()
	}
	return col
}

func randomPieces(r *rand.Rand, args int) []Piece {
	var pieces []Piece
	for range r.IntN(8) {
		p := Piece{Arg: r.IntN(args), Form: Form(r.IntN(int(Escaped) + 1))}
		if r.IntN(3) == 0 {
			p.Format = Format{
				Width: pick(r, 0, r.IntN(26)), Zero: r.IntN(3) > 0, Left: r.IntN(5) == 0,
				Fixed: r.IntN(2) == 0, Decimals: r.IntN(11), Radix: pick(r, 0, 0, pick(r, []byte("xXob")...)),
			}
		}
		pieces = append(pieces, p, Piece{Literal: strings.Repeat("0123456789", 10)[:pick(r, 0, 1, r.IntN(100))]})
	}
	return pieces
}

func typesOf(cols []*value.Column) (types []value.Type) {
	for _, c := range cols {
		types = append(types, c.Type)
	}
	return types
}

func referenceRows(pieces []Piece, cols []*value.Column) (rows []string) {
	for row := range cols[0].Words {
		var text strings.Builder
		for _, p := range pieces {
			text.WriteString(reference(p, cols[p.Arg].Value(row)))
		}
		rows = append(rows, text.String())
	}
	return rows
}

func TestEveryPathGivesTheReferenceText(t *testing.T) {
	for seed := range uint64(700) {
		r := rand.New(rand.NewPCG(seed, 1))
		pieces, withNone := randomPieces(r, 2), seed%2 == 0
		plan := New(pieces, []value.Type{value.U64, value.U64}) // Every format suits these, so no value is converted.
		w, columns := plan.NewWriter(), plan.Body().NewColumns()
		for range 2 { // The second batch finds the scratch space of the first.
			rows := 1 + r.IntN(40)
			if r.IntN(200) == 0 {
				rows = 1024
			}
			cols := []*value.Column{randomColumn(r, rows, withNone), randomColumn(r, rows, withNone)}
			want := referenceRows(pieces, cols)
			require.Equal(t, "kept"+strings.Join(want, ""), string(w.AppendRows([]byte("kept"), cols, rows)), "seed %d", seed)
			if withNone {
				continue
			}
			forms, types := []fn.Columns{columns}, typesOf(cols)
			if !slices.ContainsFunc(pieces, func(p Piece) bool { return p.Format.needsNumber(types[p.Arg]) }) {
				forms = append(forms, New(pieces, types).Body().Loop(2, 1))
			}
			for _, form := range forms {
				out := resultColumn(rows)
				require.NoError(t, form(out, cols))
				require.Equal(t, want, referenceRows([]Piece{{Form: Display}}, out), "seed %d", seed)
			}
		}
	}
}

func resultColumn(rows int) []*value.Column {
	out := value.NewColumn(value.Str, rows)
	out.Words = out.Words[:rows]
	return []*value.Column{out}
}

func TestNumbersEqualStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		n, x, decimals := randomUint(r), randomFloat(r), r.IntN(10)
		got := [...]string{string(appendUint(nil, n)), string(appendFixed(nil, x, decimals)),
			string(Display.appendFloat(nil, x)), string(Plain.appendFloat(nil, x)), string(JSON.appendFloat(nil, x))}
		want := [...]string{strconv.FormatUint(n, 10), string(value.AppendFixed(nil, x, decimals)),
			value.OfF64(x).String(), string(value.AppendPlainFloat(nil, x)), string(value.AppendJSONFloat(nil, x))}
		if got != want {
			require.Equal(t, want, got)
		}
	}
}

func TestIntegerColumnsEqualStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	w := New([]Piece{{Form: Display}, {Literal: " "}}, []value.Type{value.U64}).NewWriter()
	for _, bound := range slices.Repeat([]uint64{1e8, 1e8 + 1, 9e15, 1e16, 1e16 + 1, math.MaxUint64}, 20) {
		col, want := value.NewColumn(value.U64, 1024), []byte(nil)
		for range 1024 {
			x := randomUint(r) % bound
			col.Words, want = append(col.Words, x), append(strconv.AppendUint(want, x, 10), ' ')
		}
		require.Equal(t, string(want), string(w.AppendRows(nil, []*value.Column{col}, 1024)))
	}
}

func one(p Piece, v value.Value) string {
	col := value.NewColumn(value.Dyn, 1)
	col.Push(v)
	return string(New([]Piece{p}, []value.Type{value.Dyn}).NewWriter().AppendRows(nil, []*value.Column{col}, 1))
}

func TestKnownText(t *testing.T) {
	raw := func(s string) value.Value { return value.Value{Type: value.Bytes, Span: s} }
	for _, c := range []struct {
		piece Piece
		value value.Value
		want  string
	}{
		{Piece{Form: Display, Format: Format{Width: 8, Zero: true, Fixed: true, Decimals: 2}}, value.OfF64(-1.5), "-0001.50"},
		{Piece{Form: Display, Format: Format{Width: 3, Zero: true}}, value.OfStr("é"), "  é"},
		{Piece{Form: Display, Format: Format{Width: 6}}, value.OfBool(true), "true"},
		{Piece{Form: Plain}, value.OfF64(2), "2"},
		{Piece{Form: Plain}, raw("a\xf1\x80\x80\xe1\x80\xc2b\x80\xbf\uFFFD\xed\xa0\xe2\x82"), "a���b������"},
		{Piece{Form: CSV}, value.Value{}, ""},
		{Piece{Form: CSV}, value.OfStr(""), `""`},
		{Piece{Form: Spreadsheet}, value.OfStr(`=A1&","`), `"'=A1&"","""`},
		{Piece{Form: Spreadsheet}, value.OfI64(-3), "-3"},
		{Piece{Form: JSONValue}, raw("hi"), `"aGk="`},
	} {
		assert.Equal(t, c.want, one(c.piece, c.value))
	}
}

func TestLargeResultsAreRefusedUnbuilt(t *testing.T) {
	mebibyte := value.OfStr(strings.Repeat("\x00", 1<<20))
	for name, c := range map[string]struct {
		pieces []Piece
		value  value.Value
	}{
		"width":    {[]Piece{{Form: Display, Format: Format{Width: math.MaxInt}}}, value.OfU64(1)},
		"decimals": {[]Piece{{Form: Display, Format: Format{Fixed: true, Decimals: math.MaxInt}}}, value.OfF64(1)},
		"repeats":  {slices.Repeat([]Piece{{Form: Plain}}, 257), mebibyte},
		"escapes":  {slices.Repeat([]Piece{{Form: JSON}}, 43), mebibyte},
	} {
		body := New(c.pieces, []value.Type{c.value.Type}).Body()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		col := value.NewColumn(c.value.Type, 64)
		col.Repeat(c.value, 64)
		in := []*value.Column{col}
		require.ErrorIs(t, body.Loop(1, 1)(resultColumn(1), in), value.ErrTooLarge, name)
		require.ErrorIs(t, body.NewColumns()(resultColumn(64), in), value.ErrArenaFull, name)
		col.Uniform = false
		require.ErrorIs(t, body.NewColumns()(resultColumn(64), in), value.ErrArenaFull, name)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(value.MaxArena), name)
	}
}

func TestRowsPastTheBatchLimitAreStillWritten(t *testing.T) {
	text := strings.Repeat("x", maxBatch/batchRows+1)
	col := value.NewColumn(value.Str, batchRows)
	col.Repeat(value.OfStr(text), batchRows)
	got := New([]Piece{{Form: Display}}, []value.Type{value.Str}).NewWriter().AppendRows(nil, []*value.Column{col}, batchRows)
	assert.Equal(t, batchRows*len(text), strings.Count(value.View(got), "x"))
}
