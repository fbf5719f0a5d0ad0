package parquet

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Readers skip row groups by their bounds, so a wrong one loses rows from a query.
func TestBounds(t *testing.T) {
	nan, negativeZero := math.NaN(), math.Copysign(0, -1)
	for _, c := range []struct {
		keyword  string
		values   []any
		min, max any
	}{
		{"u8", []any{7, 255, 1}, int32(1), int32(255)},
		{"u32", []any{7, uint32(1 << 31), 1}, int32(1), int32(math.MinInt32)},
		{"u64", []any{7, uint64(1 << 63), 1}, int64(1), int64(math.MinInt64)},
		{"i8", []any{1, -128, 7}, int32(-128), int32(7)},
		{"i64", []any{1, -5, 7}, int64(-5), int64(7)},
		{"bool", []any{true, false}, false, true},
		{"str", []any{"b", "é", "a"}, "a", "é"},
		{"str", []any{"b", "", "a"}, "", "b"},
		{"str", []any{""}, "", ""},
		{"str", []any{"a", strings.Repeat("b", maxBound+1)}, nil, nil},
		{"bytes", []any{[]byte{1}, []byte{255}, []byte{0}}, []byte{0}, []byte{255}},
		{"vec_i16", []any{[]int16{3, -2}, []int16{}, []int16{9}}, int32(-2), int32(9)},
		{"f16", []any{1.5, -1.5}, nil, nil},
		{"f32", []any{1, -2, math.Inf(1)}, float32(-2), float32(math.Inf(1))},
		{"f64", []any{1, -2, 3}, -2.0, 3.0},
		{"f64", []any{0.0, negativeZero}, negativeZero, 0.0},
		{"f64", []any{negativeZero, 0.0}, negativeZero, 0.0},
		{"f32", []any{0.0, 1}, float32(negativeZero), float32(1)},
		{"f32", []any{-1, negativeZero}, float32(-1), float32(0)},
		{"f64", []any{nan}, nil, nil},
		{"f64", []any{nan, 1, 2}, nil, nil},
		{"f64", []any{1, 9, nan, 2}, nil, nil},
		{"f32", []any{1, 9, nan, 2}, nil, nil},
		{"vec_f32", []any{[]float32{1, float32(nan), 2}}, nil, nil},
		{"vec_f64", []any{[]float64{1}, []float64{nan}}, nil, nil},
	} {
		// One of each is written plain, and many with a dictionary, over several pages.
		for _, each := range []int{1, 100, 3000} {
			t.Run(fmt.Sprintf("%s %.20s %d", c.keyword, fmt.Sprint(c.values), each), func(t *testing.T) {
				s, b := newBatch(t, "input cycle: u64\nextern x: "+c.keyword, "x")
				var out bytes.Buffer
				f := create(t, &out, b)
				block := f.NewBlock()
				for _, v := range c.values {
					require.NoError(t, s.SetWire("x", v))
					fill(t, block, b, 0, each, 512)
				}
				require.NoError(t, block.Seal())
				require.NoError(t, block.Commit())
				require.NoError(t, f.Close())
				file, err := pq.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
				require.NoError(t, err)
				got := file.Metadata().RowGroups[0].Columns[0].MetaData.Statistics
				assert.Equal(t, string(pq.ValueOf(c.min).Bytes()), string(got.MinValue))
				assert.Equal(t, string(pq.ValueOf(c.max).Bytes()), string(got.MaxValue))
				assert.Equal(t, c.min == nil, got.MinValue == nil)
				assert.Equal(t, c.max == nil, got.MaxValue == nil)
			})
		}
	}
}

func TestANaNCostsOnlyItsOwnRowGroupItsBounds(t *testing.T) {
	_, b := newBatch(t, "input cycle: u64\nx := sqrt(to_f64(cycle) - 1.0)", "x")
	var out bytes.Buffer
	f := create(t, &out, b)
	block := f.NewBlock()
	for _, from := range []int{0, 2} {
		fill(t, block, b, from, 6, 512)
		require.NoError(t, block.Seal())
		require.NoError(t, block.Commit())
	}
	require.NoError(t, f.Close())
	file, _ := read(t, out.Bytes())
	groups := file.Metadata().RowGroups
	assert.Nil(t, groups[0].Columns[0].MetaData.Statistics.MaxValue)
	assert.Equal(t, pq.DoubleValue(2).Bytes(), groups[1].Columns[0].MetaData.Statistics.MaxValue)
}
