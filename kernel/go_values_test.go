package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

type label string

func of(t *testing.T, x any) value.Value {
	t.Helper()
	v, err := fromGo(x)
	require.NoError(t, err)
	return v
}

func roundTrip[T any](t *testing.T, x T, want string) {
	t.Helper()
	v := of(t, x)
	assert.Equal(t, want, v.Type.String()+" "+v.String())
	back, err := toGo[T](v)
	require.NoError(t, err)
	assert.Equal(t, x, back)
}

func TestRoundTrips(t *testing.T) {
	roundTrip(t, 7, "u64 7")
	roundTrip(t, -7, "i64 -7")
	roundTrip(t, int8(-7), "i8 -7")
	roundTrip(t, uint16(7), "u16 7")
	roundTrip(t, time.Microsecond, "i64 1000")
	roundTrip(t, float32(1), "f32 1.0")
	roundTrip(t, float16.Fromfloat32(1), "f16 1.0")
	roundTrip(t, true, "bool true")
	roundTrip(t, label("a"), "str a")
	roundTrip(t, []byte{1, 255}, "bytes 01ff")
	roundTrip(t, []float32{0.5}, "vec_f32 [0.5]")
	roundTrip(t, []int64{}, "vec_i64 []")
	roundTrip(t, []string{"<"}, `json ["<"]`)
	roundTrip(t, json.RawMessage(`{"b":1,"a":2}`), `json {"b":1,"a":2}`)
	roundTrip(t, map[string]any{"a": []any{true}}, `json {"a":[true]}`)
	roundTrip(t, big.NewInt(-3), "i128 -3")
	roundTrip(t, new(big.Int).Lsh(big.NewInt(1), 127), "u128 170141183460469231731687303715884105728")
	roundTrip(t, Value{}, "none ")
	roundTrip(t, &bytes.Buffer{}, "handle <handle>")
	roundTrip[io.Reader](t, &bytes.Buffer{}, "handle <handle>")
	roundTrip[any](t, struct{ a int }{1}, "handle <handle>")
	roundTrip[any](t, uint64(1), "u64 1")
	roundTrip[any](t, []int16{1}, "vec_i16 [1]")
	assert.Equal(t, "[1]", of(t, []any{wrap(value.OfU64(1))}).Span)
	assert.True(t, of(t, (*bytes.Buffer)(nil)).IsNone())
}

func errOf[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	for i, err := range []error{
		errOf(fromGo("\xff")), errOf(fromGo(json.RawMessage("{"))), errOf(fromGo([]any{math.NaN()})),
		errOf(fromGo(new(big.Int).Lsh(big.NewInt(1), 128))),
		errOf(toGo[int](value.OfU64(1 << 63))), errOf(toGo[uint8](value.OfStr("x"))),
		errOf(toGo[io.Reader](value.OfU64(1))), errOf(toGo[io.Reader](value.OfHandle(t))),
		errOf(toGo[[]string](value.OfU64(1))),
	} {
		assert.ErrorIs(t, err, value.ErrTypeMismatch, i)
	}
	assert.ErrorIs(t, errOf(toGo[uint64](value.Value{})), ErrNone)
	assert.ErrorIs(t, errOf(toGo[any](value.Value{})), ErrNone)
}

func TestSlicesAreCopied(t *testing.T) {
	in := []byte{1}
	v := of(t, in)
	out, err := toGo[[]byte](v)
	require.NoError(t, err)
	in[0], out[0] = 2, 3
	assert.Equal(t, "\x01", v.Span)
}

func TestScalarsDoNotAllocate(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, _ = toGo[uint64](value.OfU64(1000))
		_, _ = toGo[float32](value.OfU64(1000))
		_, _ = toGo[time.Duration](value.OfU64(1000))
		_, _ = toGo[label](value.OfStr("a"))
		_, _ = toGo[Value](value.OfStr("a"))
	}))
}

// call runs f as a node, and gives its signature and its results or error.
func call(t *testing.T, f any, args ...any) string {
	t.Helper()
	d, err := declareFunc("f", f, 0)
	require.NoError(t, err)
	assert.False(t, d.Body.Total)
	results := d.Signature().Results
	frame := fn.NewFrame(len(args) + len(results))
	var in, out []fn.Slot
	for i, a := range args {
		in = append(in, fn.Slot(i))
		frame.Put(in[i], of(t, a))
	}
	for i, result := range results {
		out = append(out, fn.Slot(len(args)+i))
		frame.Types[out[i]] = result
	}
	if err := d.Body.Bind(in, out)(&frame); err != nil {
		return err.Error()
	}
	text := d.Sig + " ="
	for _, s := range out {
		text += " " + frame.Get(s).String()
	}
	return text
}

func TestFuncs(t *testing.T) {
	assert.Equal(t, "() -> u64 = 4", call(t, func() uint64 { return 4 }))
	assert.Equal(t, "(arg1: f64) -> f64 = 2.0", call(t, math.Sqrt, 4.0))
	assert.Equal(t, "(arg1: u64) -> str = 12", call(t, func(n uint64) string { return strconv.FormatUint(n, 10) }, 12))
	assert.Equal(t, "(arg1: str, arg2: u64) -> str = abab", call(t, strings.Repeat, "ab", 2))
	assert.Equal(t, "(arg1: str, arg2: str) -> (str, str, bool) = a b true", call(t, strings.Cut, "a:b", ":"))
	assert.Equal(t, "(arg1: any...) -> u64 = 2", call(t, func(xs ...any) int { return len(xs) }, 1, "a"))
	assert.Equal(t, "(arg1: handle) -> u64 = 3", call(t, (*strings.Reader).Len, strings.NewReader("abc")))
	assert.Equal(t, "(arg1: any) -> i128 = 5", call(t, func(n *big.Int) *big.Int { return n.Neg(n) }, -5))
	assert.Equal(t, "() -> dyn = ", call(t, func() any { return nil }))
	assert.Contains(t, call(t, strconv.Atoi, "x"), "invalid syntax")
	assert.Contains(t, call(t, strconv.Atoi, "-1"), "result 1: type mismatch")
	assert.Contains(t, call(t, strconv.Itoa, uint64(1<<63)), "argument 1: type mismatch")
	assert.PanicsWithValue(t, "mine", func() { call(t, func(string) bool { panic("mine") }, "a") })

	d, err := declareFunc("f", func() any { return nil }, fn.Volatile)
	require.NoError(t, err)
	assert.Equal(t, fn.Volatile|fn.GivesNone, d.Traits)
}

func TestArgumentsStayValid(t *testing.T) {
	scratch := []byte("abc")
	var kept []any
	s := value.View(scratch)
	call(t, func(a string, b any, c Value) bool { kept = []any{a, b, c}; return true }, s, s, s)
	scratch[0] = 'X'
	assert.Equal(t, []any{"abc", "abc", wrap(value.OfStr("abc"))}, kept)
}

func TestBadFuncs(t *testing.T) {
	for _, f := range []any{nil, 1, (func() int)(nil), func() {}, io.Closer.Close, func() (a, b error) { return }} {
		assert.ErrorContains(t, errOf(declareFunc("f", f, 0)), `function "f"`)
	}
	for _, name := range []string{"", "a b", "1a", "const", "if"} {
		assert.ErrorContains(t, errOf(declareFunc(name, math.Sqrt, 0)), "cannot call that name")
	}
}

func TestStoreKeepsNumbersExact(t *testing.T) {
	var row struct {
		N     int
		Wide  *big.Int
		Lanes []int32
		Any   any
		Value Value
	}
	for _, dst := range []any{&row.N, &row.Wide, &row.Any, &row.Value} {
		require.NoError(t, wrap(value.OfF64(2)).Store(dst))
	}
	require.NoError(t, wrap(of(t, []float32{1, 2})).Store(&row.Lanes))
	assert.Equal(t, "{2 2 [1 2] 2 2.0}", fmt.Sprintf("{%d %s %v %v %s}", row.N, row.Wide, row.Lanes, row.Any, row.Value))
	assert.ErrorIs(t, wrap(value.OfF64(2.5)).Store(&row.N), ErrTypeMismatch)
	assert.ErrorIs(t, wrap(value.OfF64(2.5)).Store(&row.Wide), ErrTypeMismatch)
	assert.ErrorIs(t, wrap(of(t, []float32{2.5})).Store(&row.Lanes), ErrTypeMismatch)
	assert.ErrorIs(t, Value{}.Store(&row.N), ErrNone)
	assert.NoError(t, Value{}.Store(&row.Value))
	assert.ErrorContains(t, Value{}.Store(row), "need a pointer")
}
