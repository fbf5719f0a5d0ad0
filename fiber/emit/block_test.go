package emit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // The test writes a format as a host does.
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// wordFormat writes the first column in blocks, each a count and then its words. A count of 0 ends the file.
type wordFormat struct {
	emit.Format
	blockBytes int
}

func (wordFormat) Header([]kernel.Wire) []byte { return nil }
func (wordFormat) HasSchema() bool             { return true }
func (f wordFormat) BlockBytes() int           { return f.blockBytes }

func (wordFormat) Create(w io.Writer, _ []kernel.Wire) (emit.BlockFile, error) {
	return wordFile{w}, nil
}

type wordFile struct{ w io.Writer }

func (f wordFile) NewBlock() emit.Block { return &wordBlock{w: f.w} }
func (f wordFile) Close() error         { return binary.Write(f.w, binary.BigEndian, uint64(0)) }

type wordBlock struct {
	w      io.Writer
	words  []uint64
	sealed []byte
}

func (*wordBlock) AddHeader([]byte) {}

func (b *wordBlock) Add(batch *kernel.Batch) error {
	b.words = append(b.words, batch.Uint64s(0)...)
	return nil
}

func (b *wordBlock) Seal() (err error) {
	b.sealed, err = binary.Append(binary.BigEndian.AppendUint64(b.sealed[:0], uint64(len(b.words))), binary.BigEndian, b.words)
	return err
}

func (b *wordBlock) Commit() error {
	b.words = b.words[:0]
	_, err := b.w.Write(b.sealed)
	return err
}

const rows = 5000

func write(t *testing.T, format emit.Format, fibers int) (*bytes.Buffer, error) {
	t.Helper()
	rt, err := actors.Start(nil)
	require.NoError(t, err)
	defer rt.Close()
	scope, err := rt.Root().Child("rows", "n := cycle * 3")
	require.NoError(t, err)
	var out bytes.Buffer
	_, err = scope.Write(t.Context(), &out, actors.Rows{Cycles: rows, Fibers: fibers, Columns: []string{"n"}, Format: format})
	return &out, err
}

func TestAHostsBlockFormat(t *testing.T) {
	one, err := write(t, wordFormat{emit.CSV(), 4000}, 1)
	require.NoError(t, err)
	four, err := write(t, wordFormat{emit.CSV(), 4000}, 4)
	require.NoError(t, err)
	require.Equal(t, one.Bytes(), four.Bytes())

	next := func() uint64 { return binary.BigEndian.Uint64(one.Next(8)) }
	var cycle, blocks uint64
	for count := next(); count > 0; count = next() {
		for range count {
			require.Equal(t, 3*cycle, next())
			cycle++
		}
		blocks++
	}
	assert.EqualValues(t, rows, cycle)
	assert.Greater(t, blocks, uint64(2))

	_, err = write(t, wordFormat{emit.CSV(), 0}, 1)
	assert.ErrorContains(t, err, "BlockBytes must be above 0")
}

func TestAHostsCompressor(t *testing.T) {
	out, err := write(t, emit.Compress(emit.JSON(), func() (emit.Compressor, error) { return gzip.NewWriter(nil), nil }), 3)
	require.NoError(t, err)
	text, err := gzip.NewReader(out)
	require.NoError(t, err)
	var got []struct{ N int }
	require.NoError(t, json.NewDecoder(text).Decode(&got))
	require.Len(t, got, rows)
	assert.Equal(t, 3*(rows-1), got[rows-1].N)
}
