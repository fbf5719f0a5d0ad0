package adapt_test

import (
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/adapt"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func typeOf(keyword string) value.Type {
	t, _ := value.ParseType(keyword)
	return t
}

func TestCatalog(t *testing.T) {
	text, err := os.ReadFile("testdata/matrix.txt")
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(text)), "\n")[2:]
	var types []value.Type
	for typ := value.U8; typ <= value.Handle; typ++ {
		if !typ.IsLogical() {
			types = append(types, typ)
		}
	}
	require.Len(t, rows, len(types))
	for _, row := range rows {
		fields := strings.Fields(row)
		for i, mark := range fields[1] {
			from, to := typeOf(fields[0]), types[i]
			assert.Equal(t, mark == 'G' || mark == '=', adapt.InGraph(from, to), "%s to %s", from, to)
			assert.Equal(t, mark != '.', adapt.Boundary(from, to), "%s to %s", from, to)
		}
	}
}

// Each case takes a str through the types, and gives the display form of the result or a part of the error.
func TestValues(t *testing.T) {
	for _, c := range [][3]string{
		{" +255 ", "u8 i16 str", "255"}, {"256", "u8", "!out of range"}, {"1.0", "u64", "!not an integer"},
		{"-128", "i64 i8 f32 str", "-128"}, {"-129", "i64 i8", "!cannot convert i64 -129 to i8: it is out of range"},
		{"-1", "i8 u64", "!range"}, {"9223372036854775808", "u64 i64", "!range"},
		{"-2.9", "f64 i32", "-2"}, {"nan", "f64 u8", "!not finite"}, {"NaN", "f64 bool", "false"},
		{"18446744073709551616", "f64 u64", "!range"}, {"-9223372036854775808", "f64 i64", "-9223372036854775808"},
		{"1e21", "f64 str", "1000000000000000000000"}, {"2", "f64 json", "2.0"}, {"inf", "f64 json", "!not finite"},
		{"0x1p2", "f64", "!not a number"}, {"nan", "f64 bytes", "000000000000f87f"}, {"-inf", "f32 str", "-inf"},
		{"0.1", "f32 str", "0.1"}, {"0.1", "f16 f64", "0.0999755859375"}, {"1e300", "f64 f16 f64", "inf"},
		{"2049.00000001", "f64 f16 u64", "2050"}, {"2049", "u64 f16 u64", "2048"}, {"1e-300", "f64 f16 f64", "0.0"},
		{"9007199791611905", "u64 f32 u64", "9007200328482816"},
		{"TRUE", "bool f16 u128 bool json", "true"}, {"yes", "bool", "!not true or false"}, {"02", "bytes bool", "true"},
		{"-170141183460469231731687303715884105728", "i128 json i128 f64 i128", "-170141183460469231731687303715884105728"},
		{"170141183460469231731687303715884105728", "u128 i128", "!range"}, {"-1", "i128 u128", "!range"},
		{"-5", "i128 bytes i128 i8", "-5"}, {"340282366920938463463374607431768211456", "u128", "!range"},
		{"-2", "i16 bytes str", "feff"}, {"FEFF", "bytes json bytes i16", "-2"}, {"01", "bytes u16", "!length is 1, not 2"},
		{"abc", "bytes", "!hex"}, {"12", "json bytes", "!hex"}, {`"1"`, "json u64", "!not an integer"},
		{"1", "json bool", "!not true or false"}, {"1e300", "json f32", "!range"},
		{`{ "b": 1, "a": [ ] }`, "json str", `{"b":1,"a":[]}`},
		{"[1.5, -2.5]", "vec_f32 vec_i32", "[2,-3]"}, {"[1.5, -2.5]", "vec_f32 vec_i64 str", "[1,-2]"},
		{"[1, 300]", "vec_i16 vec_i8", "!element 1: it is out of range"}, {"[]", "vec_f16 json", "[]"},
		{"[1, -1]", "vec_i8 vec_f16 bytes vec_f16 json vec_f64", "[1.0,-1.0]"}, {"{}", "vec_i8", "!not a JSON array"},
		{"010203", "bytes vec_i16", "!not a multiple of 2"}, {"0000807f", "bytes vec_f32 str", "!not finite"},
		{"-0.005", "decimal(3,2) json decimal(9,4) f64", "-0.01"}, {"1e3", "decimal(3,0)", "!range"}, {"nan", "f64 decimal(3,0)", "!not a number"},
		{"2.675", "f64 decimal(3,2)", "2.68"}, {"0e99999999999", "decimal(1,1)", "0.0"}, {"-9223372036854775808", "i64 decimal(18,0)", "!range"},
		{"1969-12-31T23:59:59.9995Z", "timestamp json timestamp f64 timestamp date", "1969-12-31"}, {"20240131", "json date", "!ISO 8601"},
		{"1", "u64 vec_i64", "!no such conversion"},
	} {
		v, err := value.OfStr(c[0]), error(nil)
		for _, keyword := range strings.Fields(c[1]) {
			require.NoError(t, err, c)
			v, err = adapt.Convert(v, typeOf(keyword))
		}
		if cause, fails := strings.CutPrefix(c[2], "!"); fails {
			assert.ErrorIs(t, err, value.ErrTypeMismatch, c)
			assert.ErrorContains(t, err, cause, c)
		} else if assert.NoError(t, err, c) {
			assert.Equal(t, c[2], v.String(), c)
		}
	}
}

func TestInvalidJSONIsDescribed(t *testing.T) {
	v, err := adapt.Convert(value.OfStr(`{"a`), value.JSON)
	require.NoError(t, err)
	assert.Regexp(t, `^\{"error":"invalid JSON","message":".+","raw":"\{\\"a"\}$`, v.Span)
}

func sample(r *rand.Rand, t value.Type) value.Value {
	b := make([]byte, 16)
	for i := range 1 + r.IntN(16) {
		b[i] = byte(r.Uint32())
	}
	switch {
	case t == value.Bool:
		return value.OfBool(b[0] > 127)
	case t.IsTime():
		return value.Value{Type: t, Word: uint64(r.Int64N(1e6) - 5e5)}
	case t.IsDecimal():
		return value.Value{Type: t, Word: uint64(r.Int64N(2*value.Pow10(t.Precision())-1) - value.Pow10(t.Precision()) + 1)}
	case t == value.StrList:
		return value.Value{Type: t, Span: `["a"]`}
	case t.IsWord():
		return value.FromLittleEndian(t, string(b))
	case t == value.Ext:
		return value.OfPartition(value.Partition{End: r.Uint64()})
	case t == value.Str || t == value.JSON:
		return value.Value{Type: t, Span: []string{"12", "[1,2]", "true", `"ab"`, "-1.5"}[r.IntN(5)]}
	default:
		return value.Value{Type: t, Span: string(b)}
	}
}

func TestNodesAgreeWithConvert(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for from := value.U8; from < value.End; from++ {
		for to := value.U8; to < value.End; to++ {
			if from == value.Handle || from == value.Dyn || to == value.Handle || to == value.Dyn {
				continue
			}
			if (from.IsDecimal() || to.IsDecimal()) && r.IntN(20) > 0 {
				continue
			}
			for range 8 {
				v := sample(r, from)
				want, err := adapt.Convert(v, to)
				require.False(t, err != nil && adapt.InGraph(from, to), "%v", err)
				require.False(t, err == nil && !adapt.Boundary(from, to), "%s to %s", from, to)
				checkNode(t, adapt.Decl(from, to), v, to, want, err)
				checkNode(t, adapt.Decl(value.Dyn, to), v, to, want, err)
			}
		}
	}
}

func checkNode(t *testing.T, d *fn.Decl, v value.Value, to value.Type, want value.Value, wantErr error) {
	t.Helper()
	f := fn.NewFrame(2)
	f.Put(0, v)
	f.Types[1] = to
	err := d.Body.Bind([]fn.Slot{0}, []fn.Slot{1})(&f)
	if wantErr != nil {
		require.EqualError(t, err, wantErr.Error())
		return
	}
	require.NoError(t, err)
	require.Equal(t, want, f.Get(1), d.Name)
	if d.Body.NewColumns != nil {
		in, out := value.NewColumn(v.Type, 1), value.NewColumn(to, 1)
		in.Push(v)
		out.Words = out.Words[:1]
		require.NoError(t, d.Body.NewColumns()([]*value.Column{out}, []*value.Column{in}))
		require.Equal(t, want, out.Value(0), d.Name)
	}
}

func TestUnsignedColumnsRoundOnce(t *testing.T) {
	d, r := adapt.Decl(value.U64, value.F64), rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		w := r.Uint64()&^0x7ff | []uint64{0x400, 0x401, 0x3ff, 0x200}[r.IntN(4)]
		checkNode(t, d, value.OfU64(w), value.F64, value.OfF64(float64(w)), nil)
	}
}

func TestWordsDoNotAllocate(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		for to := value.U8; to < value.End; to++ {
			if to.IsSpan() || to == value.Date || to.IsDecimal() && to.Precision() == to.Scale() { // These refuse the numbers.
				continue
			}
			_, _ = adapt.Convert(value.OfF64(math.Pi), to)
			_, _ = adapt.Convert(value.OfI64(7), to)
		}
		_, _ = adapt.Convert(value.OfStr("a"), value.Dyn)
		_, _ = adapt.Convert(value.Value{}, value.Str)
	}))
}

func TestColumnsOfExactNumbersAgreeAtEachLimit(t *testing.T) {
	types := []value.Type{
		value.U8, value.I8, value.U32, value.I32, value.U64, value.I64,
		value.Decimal(1, 0), value.Decimal(2, 2), value.Decimal(15, 2), value.Decimal(18, 0), value.Decimal(18, 18),
	}
	var words []uint64
	for i := range 64 {
		two, ten := uint64(1)<<i, uint64(value.Pow10(i%19))
		words = append(words, two-1, two, -two, ten-1, ten, -ten)
	}
	for _, from := range types {
		whole := from
		if from.IsDecimal() {
			whole = value.Decimal(from.Precision(), 0)
		}
		for _, w := range words {
			if _, err := adapt.Convert(value.Value{Type: value.I64, Word: w}, whole); err != nil && from != value.U64 {
				continue
			}
			v, in := value.Value{Type: from, Word: w}, value.NewColumn(from, 1)
			in.Push(v)
			for _, to := range types {
				newColumns := adapt.Decl(from, to).Body.NewColumns
				if newColumns == nil {
					continue
				}
				out := value.NewColumn(to, 1)
				out.Words = out.Words[:1]
				want, wantErr := adapt.Convert(v, to)
				err := newColumns()([]*value.Column{out}, []*value.Column{in})
				require.Equal(t, wantErr != nil, err != nil, "%s as %s", v, to)
				require.True(t, err != nil || want == out.Value(0), "%s as %s", v, to)
			}
		}
	}
}
