package vectors

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func vector[T value.Lane](t value.Type, elems ...T) value.Value {
	span, lanes := value.AppendLanes[T](nil, len(elems))
	copy(lanes, elems)
	return value.Value{Type: t, Span: string(span)}
}

func TestOverloadsDoNotNarrow(t *testing.T) {
	for arg, want := range map[value.Type]value.Type{
		value.VecF16: value.VecF32, value.VecI32: value.VecF32, value.VecI64: value.VecF64, value.VecF64: value.VecF64,
	} {
		wires, results, err := calltest.Of(Family(), "vec_add").Decl.Shape([]value.Type{value.VecF32, arg}, 0)
		require.NoError(t, err)
		assert.Equal(t, []value.Type{want, want, want}, append(wires, results...), arg)
	}
	v := vector(value.VecF64, 1<<24+1.0)
	assert.Equal(t, "281475010265089.0", calltest.Of(Family(), "vec_dot").Text(t, v, v))
}

func TestDistances(t *testing.T) {
	distance, a, b := calltest.Of(Family(), "vec_distance"), vector[float32](value.VecF32, 3, 4), vector[float32](value.VecF32, 0, 2)
	for metric, want := range map[string]string{
		"EUCLIDEAN": "13.0", "MANHATTAN": "5.0", "DOT_PRODUCT": "-8.0", "COSINE": "0.19999999999999996",
	} {
		assert.Equal(t, want, distance.Text(t, value.OfStr(metric), a, b), metric)
	}
	_, err := distance.Try(value.OfStr("L7"), a, b)
	assert.ErrorContains(t, err, "unknown metric")
}

func TestElementsWiden(t *testing.T) {
	assert.Equal(t, "-3", calltest.Of(Family(), "vec_at_i8").Text(t, vector[int8](value.VecI8, 1, -3), value.OfU64(1)))
	at, half := calltest.Of(Family(), "vec_at_f16"), vector[uint16](value.VecF16, 0x3800)
	assert.Equal(t, "0.5", at.Text(t, half, value.OfU64(0)))
	assert.Equal(t, "0.0", at.Text(t, half, value.OfU64(1)))
}

func TestParsingFloats(t *testing.T) {
	parse := calltest.Of(Family(), "str_to_vec_f32")
	assert.Equal(t, "[0.1,-2.0,300.0]", parse.Text(t, value.OfStr(" [0.1, -2,\n3e2 ] ")))
	for _, text := range []string{"", "1", "[1,]", "[1e39]", `["1,2"]`, "[[1],2]", "[null]", "[NaN]"} {
		_, err := parse.Try(value.OfStr(text))
		assert.Error(t, err, text)
	}
}
