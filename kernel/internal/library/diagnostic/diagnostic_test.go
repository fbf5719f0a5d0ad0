package diagnostic

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func document(text string) value.Value { return value.Value{Type: value.JSON, Span: text} }

func TestDebugText(t *testing.T) {
	wide := "\x01" + strings.Repeat("\x00", 15)
	for want, v := range map[string]value.Value{
		"None":                           {},
		"I64(-1)":                        value.OfI64(-1),
		"Bytes([1, 255])":                {Type: value.Bytes, Span: "\x01\xff"},
		"U128(Bits128([1, 0]))":          {Type: value.U128, Span: wide},
		"Reg128(Bits128([1, 0]), I32x4)": {Type: value.RegI32, Span: wide},
		"VecI32(SliceArc { len: 4, first: Some(1), .. })": {Type: value.VecI32, Span: wide},
		`Str("\0\u{1}'\"\u{a0}\u{301}é\t\\")`:             value.OfStr("\x00\x01'\"\u00a0\u0301é\t\\"),
		`Json(Object {"a": Array [Number(1), Null, Bool(true), String("x")], "b": Object {}})`: document(
			`{"a":[1,null,true,"x"],"b":{}}`),
	} {
		assert.Equal(t, want, calltest.Of(Family(), "debug_repr").Text(t, v))
	}
}

func TestExactlyOneValue(t *testing.T) {
	call := calltest.Of(Family(), "exactly_one_value")
	assert.Equal(t, "1e20", call.Text(t, document("[1e+20]")))
	assert.Equal(t, "true", call.Text(t, document(`{"a":true}`)))
	for cause, v := range map[string]value.Value{
		"None": {}, "0 rows": document("[]"), "2 columns": document(`[{"a":1,"b":2}]`), "cell [1]": document("[[1]]"),
		"cell null": document("null"), "2 elements": vector([]float64{1, 2}),
	} {
		_, err := call.Try(v)
		assert.ErrorContains(t, err, cause)
	}
}

func TestEmitRow(t *testing.T) {
	for format, want := range map[string]string{
		"map": "a=7 b=x,y", "csv": `7,"x,y"`, "jsonl": `{"a":7,"b":"x,y"}`, "text": "7\nx,y",
	} {
		body, err := emitRow(&fn.Call{
			Consts: []value.Value{value.OfStr(format), value.OfStr("a, b")}, Wires: []value.Type{value.U64, value.Str},
		})
		require.NoError(t, err)
		var log bytes.Buffer
		frame := fn.NewFrame(3)
		frame.Events = slog.NewJSONHandler(&log, nil)
		frame.Put(0, value.OfU64(7))
		frame.Put(1, value.OfStr("x,y"))
		require.NoError(t, body.Bind([]fn.Slot{0, 1}, []fn.Slot{2})(&frame))
		assert.Equal(t, value.OfU64(2), frame.Get(2))
		var event map[string]any
		require.NoError(t, json.Unmarshal(log.Bytes(), &event))
		assert.Equal(t, want, event["row"])
	}
}

func TestSpectrumFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fft.jsonl")
	require.NoError(t, os.WriteFile(path, []byte("old\n"), 0o600))
	a := &analyzer{path: path, samples: make([]float64, 0, 4)}
	for i := range uint64(9) {
		waiting, err := a.add(float64(i))
		require.NoError(t, err)
		assert.Equal(t, i%4, waiting)
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines := strings.Fields(string(text))
	require.Len(t, lines, 2)
	var got map[string]json.RawMessage
	var magnitudes, phases []float64
	require.NoError(t, json.Unmarshal([]byte(lines[1]), &got))
	require.NoError(t, json.Unmarshal(got["magnitudes"], &magnitudes))
	require.NoError(t, json.Unmarshal(got["phases"], &phases))
	assert.InDeltaSlice(t, []float64{5.5, math.Sqrt2 / 2, 0.5}, magnitudes, 1e-12)
	assert.InDeltaSlice(t, []float64{0, 0.75 * math.Pi, -math.Pi}, phases, 1e-12)

	_, err = calltest.Of(Family(), "fft_analyze", value.OfStr(path), value.OfU64(1<<40)).Try(value.OfF64(1))
	require.ErrorContains(t, err, "limit")
	require.ErrorIs(t, (&analyzer{path: filepath.Join(path+".d", "x")}).write(nil), os.ErrNotExist)
}
