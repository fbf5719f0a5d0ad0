package arrow

import (
	"bytes"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

// TestTypes writes None and then a value, twice from one block. The command's tests have the types of real data.
func TestTypes(t *testing.T) {
	for _, c := range []struct {
		keyword   string
		set       any
		typ, want string
	}{
		{"u8", 255, "uint8", "255"},
		{"u64", uint64(math.MaxUint64), "uint64", "18446744073709551615"},
		{"i32", -70000, "int32", "-70000"},
		{"f16", 1.5, "float16", "1.5"},
		{"f32", 1.5, "float32", "1.5"},
		{"f64", -0.1, "float64", "-0.1"},
		{"bool", true, "bool", "true"},
		{"i128", -5, "utf8", "-5"},
		{"bytes", []byte{0, 255}, "binary", "AP8="},
		{"json", map[string]any{"a": 1}, "utf8", `{"a":1}`},
		{"vec_f32", []float32{1.5, -2}, "list<item: float32, nullable>", "[1.5,-2]"},
		{"vec_i16", []int16{}, "list<item: int16, nullable>", "[]"},
	} {
		p, err := kernel.Compile("extern x: " + c.keyword)
		require.NoError(t, err)
		s, err := p.NewState()
		require.NoError(t, err)
		b, err := s.NewBatch("x")
		require.NoError(t, err)
		var out bytes.Buffer
		f, err := arrowFormat{}.Create(&out, b.Wires())
		require.NoError(t, err)
		block := f.NewBlock()
		add := func(rows int) {
			_, err := b.Fill(0, rows)
			require.NoError(t, err)
			require.NoError(t, block.Add(b))
		}
		add(9)
		require.NoError(t, s.SetWire("x", c.set))
		for range 2 {
			add(2)
			require.NoError(t, block.Commit())
		}
		require.NoError(t, f.Close())

		r, err := ipc.NewFileReader(bytes.NewReader(out.Bytes()))
		require.NoError(t, err)
		assert.Equal(t, c.typ, r.Schema().Field(0).Type.String())
		for i, nulls := range []int{9, 0} {
			record, err := r.RecordBatch(i)
			require.NoError(t, err)
			column := record.Column(0)
			require.Equal(t, nulls+2, column.Len(), c.keyword)
			assert.Equal(t, nulls, column.NullN(), c.keyword)
			assert.Equal(t, c.want, column.ValueStr(nulls+1), c.keyword)
		}
	}
}
