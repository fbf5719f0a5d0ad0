package parquet

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// mixed has a column that wants a dictionary only in its first rows.
const mixed = `input cycle: u64
id := hash(cycle)
text := "user{id}@example.com"
plan := one_of(id, "free", "plus", "")
drift := if(cycle < 5000, 7, id)
vector := hash_vec(cycle, cycle % 4)
flag := coin_flip(id, 0.5)
`

func newBatch(t *testing.T, source string, names ...string) (*kernel.PolydatState, *kernel.Batch) {
	t.Helper()
	p, err := kernel.Compile(source)
	require.NoError(t, err)
	s, err := p.NewState()
	require.NoError(t, err)
	b, err := s.NewBatch(names...)
	require.NoError(t, err)
	return s, b
}

func mixedBatch(t *testing.T) *kernel.Batch {
	_, b := newBatch(t, mixed, "text", "id", "plan", "drift", "vector", "flag")
	return b
}

func create(t *testing.T, w io.Writer, b *kernel.Batch) emit.BlockFile {
	t.Helper()
	f, err := parquetFormat{}.Create(w, b.Wires())
	require.NoError(t, err)
	return f
}

func fill(t *testing.T, block emit.Block, b *kernel.Batch, from, to, step int) {
	for from < to {
		n, err := b.Fill(uint64(from), min(step, to-from))
		if !assert.NoError(t, err) || !assert.NoError(t, block.Add(b)) {
			return
		}
		from += n
	}
}

func read(t *testing.T, data []byte) (*pq.File, []pq.Row) {
	t.Helper()
	f, err := pq.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	var rows []pq.Row
	for _, group := range f.RowGroups() {
		r := group.Rows()
		_, err := pq.CopyRows(pq.RowWriterFunc(func(some []pq.Row) (int, error) {
			for _, row := range some {
				rows = append(rows, row.Clone())
			}
			return len(some), nil
		}), r)
		require.NoError(t, err)
		require.NoError(t, r.Close())
	}
	require.Len(t, rows, int(f.NumRows()))
	return f, rows
}

func TestTypes(t *testing.T) {
	half := []byte{0, 0x3e} // 1.5
	for _, c := range []struct {
		keyword string
		set     any
		schema  string
		want    []any
	}{
		{"u8", 255, "int32 x (INT(8,false))", []any{int32(255)}},
		{"u16", 65535, "int32 x (INT(16,false))", []any{int32(65535)}},
		{"u32", uint32(math.MaxUint32), "int32 x (INT(32,false))", []any{int32(-1)}},
		{"u64", uint64(math.MaxUint64), "int64 x (INT(64,false))", []any{int64(-1)}},
		{"i8", -128, "int32 x (INT(8,true))", []any{int32(-128)}},
		{"i16", -300, "int32 x (INT(16,true))", []any{int32(-300)}},
		{"i32", -70000, "int32 x (INT(32,true))", []any{int32(-70000)}},
		{"i64", math.MinInt64, "int64 x (INT(64,true))", []any{int64(math.MinInt64)}},
		{"f16", 1.5, "fixed_len_byte_array(2) x", []any{half}},
		{"f32", 1.5, "float x", []any{float32(1.5)}},
		{"f64", -0.1, "double x", []any{-0.1}},
		{"bool", true, "boolean x", []any{true}},
		{"u128", "340282366920938463463374607431768211455", "binary x (STRING)", []any{"340282366920938463463374607431768211455"}},
		{"i128", -5, "binary x (STRING)", []any{"-5"}},
		{"str", "é,\n", "binary x (STRING)", []any{"é,\n"}},
		{"str", "", "binary x (STRING)", []any{""}},
		{"bytes", []byte{0, 255}, "binary x;", []any{[]byte{0, 255}}},
		{"json", map[string]any{"a": 1}, "binary x (JSON)", []any{`{"a":1}`}},
		{"vec_f16", []float32{1.5, 1.5}, "fixed_len_byte_array(2) element", []any{half, half}},
		{"vec_f32", []float32{1, -2}, "float element", []any{float32(1), float32(-2)}},
		{"vec_f32", []float32{}, "x (LIST)", []any{nil}},
		{"vec_f64", []float64{0.1}, "double element", []any{0.1}},
		{"vec_i8", []int8{-1, 2}, "element (INT(8,true))", []any{int32(-1), int32(2)}},
		{"vec_i16", []int16{-300}, "element (INT(16,true))", []any{int32(-300)}},
		{"vec_i32", []int32{-70000}, "element (INT(32,true))", []any{int32(-70000)}},
		{"vec_i64", []int64{-1 << 40}, "element (INT(64,true))", []any{int64(-1 << 40)}},
	} {
		t.Run(c.keyword, func(t *testing.T) {
			s, b := newBatch(t, "input cycle: u64\nextern x: "+c.keyword, "x")
			var out bytes.Buffer
			f := create(t, &out, b)
			block := f.NewBlock()
			fill(t, block, b, 0, 3, 512)
			require.NoError(t, s.SetWire("x", c.set))
			fill(t, block, b, 3, 6, 512)
			require.NoError(t, block.Seal())
			require.NoError(t, block.Commit())
			require.NoError(t, f.Close())

			file, rows := read(t, out.Bytes())
			assert.Contains(t, file.Schema().String(), c.schema)
			require.Len(t, rows, 6)
			assert.Zero(t, rows[2][0].DefinitionLevel(), "None is null")
			require.Len(t, rows[5], len(c.want))
			for i, v := range rows[5] {
				assert.Positive(t, v.DefinitionLevel())
				assert.Equal(t, string(pq.ValueOf(c.want[i]).Bytes()), string(v.Bytes()))
			}
		})
	}
}

func TestRegisters(t *testing.T) {
	_, b := newBatch(t, "input cycle: u64\nlanes := reg_splat_f32(1.5)\n"+
		"raw := reg_shuffle_bytes(lanes"+strings.Repeat(", 3", 16)+")", "raw", "lanes")
	var out bytes.Buffer
	f := create(t, &out, b)
	block := f.NewBlock()
	fill(t, block, b, 0, 2, 512)
	require.NoError(t, block.Seal())
	require.NoError(t, block.Commit())
	require.NoError(t, f.Close())
	_, rows := read(t, out.Bytes())
	assert.Equal(t, bytes.Repeat([]byte{0x3f}, 16), rows[1][0].ByteArray())
	assert.Equal(t, "[1.5 1.5 1.5 1.5]", fmt.Sprint([]pq.Value(rows[1][1:])))
}

func TestBytesDependOnlyOnRows(t *testing.T) {
	const groups, each = 3, 5000
	write := func(blocks, step, held int) []byte {
		var out bytes.Buffer
		f := create(t, &out, mixedBatch(t))
		f.(*file).footer.maxHeld = held
		var pool []emit.Block
		for range blocks {
			pool = append(pool, f.NewBlock())
		}
		for first := 0; first < groups; first += blocks {
			var wg sync.WaitGroup
			for i, block := range pool {
				b := mixedBatch(t)
				wg.Go(func() {
					fill(t, block, b, (first+i)*each, (first+i+1)*each, step)
					assert.NoError(t, block.Seal())
				})
			}
			wg.Wait()
			for _, block := range pool {
				require.NoError(t, block.Commit())
			}
		}
		require.NoError(t, f.Close())
		return out.Bytes()
	}
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	want := write(1, 512, maxHeld)
	assert.True(t, bytes.Equal(want, write(groups, 512, maxHeld)), "fresh blocks")
	assert.True(t, bytes.Equal(want, write(1, 1, maxHeld)), "row by row")
	assert.True(t, bytes.Equal(want, write(groups, 77, 600)), "odd batches, and a footer set aside")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)

	file, rows := read(t, want)
	require.Len(t, rows, groups*each)
	b := mixedBatch(t)
	for i := 0; i < len(rows); i += 7 {
		_, err := b.Fill(uint64(i), 1)
		require.NoError(t, err)
		require.Equal(t, string(b.Bytes(0, 0)), rows[i][0].String())
		require.Equal(t, b.Uint64s(1)[0], rows[i][1].Uint64())
		require.Equal(t, string(b.Bytes(2, 0)), rows[i][2].String())
		require.Equal(t, b.Uint64s(3)[0], rows[i][3].Uint64())
		require.Len(t, rows[i], 5+max(i%4, 1))
		require.Equal(t, b.Uint64s(5)[0] == 1, rows[i][len(rows[i])-1].Boolean())
	}
	indexed := func(group int) (names []string) {
		for _, c := range file.Metadata().RowGroups[group].Columns {
			if c.MetaData.DictionaryPageOffset > 0 {
				names = append(names, c.MetaData.PathInSchema[0])
			}
		}
		return names
	}
	assert.Equal(t, []string{"plan", "drift"}, indexed(0))
	assert.Equal(t, []string{"plan"}, indexed(1))
}

func TestADictionaryThatGrowsTooLargeIsLeft(t *testing.T) {
	const rows = 6000
	_, b := newBatch(t, "input cycle: u64\nn := cycle / 2\ntext := \"{n}"+strings.Repeat("x", 1000)+"\"", "text")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var out bytes.Buffer
	f := create(t, &out, b)
	block := f.NewBlock()
	for _, step := range []int{512, 77} {
		fill(t, block, b, 0, rows, step)
		require.NoError(t, block.Seal())
		require.NoError(t, block.Commit())
	}
	require.NoError(t, f.Close())
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<30))

	file, got := read(t, out.Bytes())
	require.Len(t, got, 2*rows)
	for i, row := range got {
		require.Equal(t, fmt.Sprint(i%rows/2), strings.TrimRight(row[0].String(), "x"))
	}
	var chunks [2][]byte
	for i, group := range file.Metadata().RowGroups {
		chunks[i] = out.Bytes()[group.FileOffset:][:group.TotalCompressedSize]
		pages := file.RowGroups()[i].ColumnChunks()[0].Pages()
		page, err := pages.ReadPage()
		require.NoError(t, err)
		assert.InDelta(t, maxDictionary, page.Dictionary().Size(), 2*pageBytes)
		require.NoError(t, pages.Close())
	}
	assert.True(t, bytes.Equal(chunks[0], chunks[1]), "a used block writes as a fresh one does")
}

func TestTheValuesChooseTheEncodingAndTheCodec(t *testing.T) {
	for _, c := range []struct {
		expr     string
		encoding format.Encoding
		codec    format.CompressionCodec
	}{
		{"hash(cycle)", format.Plain, format.Uncompressed},
		{"hash(cycle) % 1M", format.DeltaBinaryPacked, format.Uncompressed},
		{"cycle / 4", format.DeltaBinaryPacked, format.Snappy},
		{"hash(hash(cycle) % 16)", format.RLEDictionary, format.Uncompressed},
		{`one_of(hash(cycle), "a", "b", "c", "d")`, format.RLEDictionary, format.Uncompressed},
		{`char_buf(hash(cycle), "a-z", 20)`, format.DeltaLengthByteArray, format.Uncompressed},
		{`"user{cycle}@example.com"`, format.DeltaLengthByteArray, format.Snappy},
	} {
		_, b := newBatch(t, "input cycle: u64\nx := "+c.expr, "x")
		var out bytes.Buffer
		f := create(t, &out, b)
		block := f.NewBlock()
		fill(t, block, b, 0, 2*pageRows, 512)
		require.NoError(t, block.Seal())
		require.NoError(t, block.Commit())
		require.NoError(t, f.Close())
		file, _ := read(t, out.Bytes())
		meta := file.Metadata().RowGroups[0].Columns[0].MetaData
		assert.Equal(t, c.encoding, meta.Encoding[len(meta.Encoding)-1], c.expr)
		assert.Equal(t, c.codec, meta.Codec, c.expr)
		assert.Regexp(t, `^pdrun version [^ ()]+$`, file.Metadata().CreatedBy)
	}
}

func TestOnlyCommittedBlocksAreWritten(t *testing.T) {
	for _, committed := range []int{0, 100} {
		var out bytes.Buffer
		b := mixedBatch(t)
		f := create(t, &out, b)
		assert.Zero(t, out.Len())
		block := f.NewBlock()
		fill(t, block, b, 0, committed, 512)
		require.NoError(t, block.Seal())
		require.NoError(t, block.Commit())
		fill(t, block, b, committed, 3000, 512)
		require.NoError(t, f.Close())
		file, rows := read(t, out.Bytes())
		assert.Len(t, rows, committed)
		assert.Len(t, file.Schema().Fields(), 6)
	}
}

func TestFaults(t *testing.T) {
	b := mixedBatch(t)
	_, err := parquetFormat{}.Create(io.Discard, nil)
	require.ErrorContains(t, err, "at least one column")
	_, err = parquetFormat{}.Create(io.Discard, append(b.Wires(), b.Wires()[1]))
	require.ErrorContains(t, err, "column id is named twice")
	_, err = parquetFormat{options: Options{Compression: 9}}.Create(io.Discard, b.Wires())
	require.ErrorContains(t, err, "no Parquet compression 9")

	r, w := io.Pipe()
	require.NoError(t, r.Close())
	f := create(t, w, b)
	block := f.NewBlock()
	fill(t, block, b, 0, 10, 512)
	require.NoError(t, block.Seal())
	require.ErrorIs(t, block.Commit(), io.ErrClosedPipe)
	require.ErrorIs(t, f.Close(), io.ErrClosedPipe)
}
