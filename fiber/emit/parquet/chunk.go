package parquet

import (
	"encoding/binary"
	"io"
	"slices"
	"sort"

	"github.com/klauspost/compress/s2"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/pdrun/pdrun/kernel"
)

const (
	// A page ends with the row that brings it to so many bytes. The first is small, since it is held as a sample.
	sampleBytes, pageBytes = 16 << 10, 128 << 10
	// bufferBytes is more than parquet-go counts for any page that has not ended. It must not be vast: on leaving a
	// dictionary, parquet-go makes room for that many values.
	bufferBytes = 4 * pageBytes
	// maxDictionary is the size past which the rest of a chunk is plain, should the sample have misled.
	maxDictionary = 4 << 20
)

// chunk is one column of a row group. It ends pages itself: parquet-go would end them where batches end.
type chunk struct {
	wire kernel.Wire
	// writer is nil while the sample is taken, and then one of the next two.
	writer, plain, indexed *pq.GenericWriter[any]
	sample                 []pq.Value
	sampleText             []byte
	filled                 int
	hasNaN                 bool
	pageFilter             pageFilter
}

func (c *chunk) add(from *cells) error {
	if t := scalar(c.wire.Type); t == kernel.F32 || t == kernel.F64 {
		c.hasNaN = c.hasNaN || slices.ContainsFunc(from.values, isNaN)
	}
	var done mark
	for marks := from.marks; len(marks) > 0; {
		room := pageBytes - c.filled
		if c.writer == nil {
			room = sampleBytes - c.filled
		}
		last := sort.Search(len(marks)-1, func(i int) bool { return marks[i].bytes-done.bytes >= room })
		end := marks[last]
		if err := c.write(from.values[done.values:end.values]); err != nil {
			return err
		}
		c.filled += end.bytes - done.bytes
		if end.bytes-done.bytes >= room {
			if err := c.endPage(); err != nil {
				return err
			}
		}
		done, marks = end, marks[last+1:]
	}
	return nil
}

func (c *chunk) write(values []pq.Value) error {
	if c.writer != nil {
		_, err := c.writer.ColumnWriters()[0].WriteRowValues(values)
		return err
	}
	for _, v := range values {
		if v.Kind() == pq.ByteArray {
			at := len(c.sampleText)
			c.sampleText = append(c.sampleText, v.ByteArray()...)
			v = pq.ByteArrayValue(c.sampleText[at:]).Level(v.RepetitionLevel(), v.DefinitionLevel(), 0)
		} else {
			v = v.Clone()
		}
		c.sample = append(c.sample, v)
	}
	return nil
}

func (c *chunk) endPage() error {
	if c.filled == 0 {
		return nil
	}
	c.filled = 0
	if c.writer == nil {
		kept, encoding := &c.plain, pq.Encoded(leafOf(c.wire.Type), &pq.Plain)
		if repeats(c.sample) && !isFixed(c.wire.Type) {
			kept, encoding = &c.indexed, pq.Encoded(leafOf(c.wire.Type), &pq.RLEDictionary)
		}
		if *kept == nil {
			*kept = newWriter(&c.pageFilter, c.wire, encoding)
		}
		c.writer = *kept
		if err := c.write(c.sample); err != nil {
			return err
		}
		c.sample, c.sampleText = slices.Delete(c.sample, 0, len(c.sample)), c.sampleText[:0]
	}
	return c.writer.ColumnWriters()[0].Flush()
}

// repeats reports whether a dictionary would pay: at most about half of the sample's values are new.
func repeats(sample []pq.Value) bool {
	var seen [1 << 15]bool
	present, distinct := 0, 0
	for _, v := range sample {
		if v.IsNull() {
			continue
		}
		var word [8]byte
		key := binary.LittleEndian.AppendUint64(word[:0], v.Uint64())
		if v.Kind() == pq.ByteArray {
			key = v.ByteArray()
		}
		if slot := &seen[xxh3.Hash(key)%uint64(len(seen))]; !*slot {
			*slot = true
			distinct++
		}
		present++
	}
	return present > 0 && 2*distinct <= present
}

// commit writes the pages, and describes them where they now lie.
func (c *chunk) commit(to *file) (format.ColumnMetaData, error) {
	w, shift := c.writer, to.offset-int64(len(magic))
	c.writer, c.pageFilter = nil, pageFilter{to: to, skip: len(magic)}
	err := w.Flush()
	c.pageFilter = pageFilter{}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		return format.ColumnMetaData{}, err
	}
	m := w.File().Metadata().RowGroups[0].Columns[0].MetaData
	meta := format.ColumnMetaData{
		Type: m.Type, Encoding: slices.Clone(m.Encoding), PathInSchema: slices.Clone(m.PathInSchema), Codec: m.Codec,
		NumValues: m.NumValues, TotalUncompressedSize: m.TotalUncompressedSize, TotalCompressedSize: m.TotalCompressedSize,
		DataPageOffset: m.DataPageOffset + shift, Statistics: format.Statistics{NullCount: m.Statistics.NullCount},
	}
	if m.DictionaryPageOffset > 0 {
		meta.DictionaryPageOffset = m.DictionaryPageOffset + shift
	}
	if !c.hasNaN {
		meta.Statistics.MinValue, meta.Statistics.MaxValue = bounds(scalar(c.wire.Type), &m.Statistics)
	}
	c.hasNaN = false
	w.Reset(&c.pageFilter)
	return meta, nil
}

func newWriter(to io.Writer, wire kernel.Wire, leaf pq.Node) *pq.GenericWriter[any] {
	if isList(wire.Type) {
		leaf = pq.List(leaf)
	}
	if wire.Nullable {
		leaf = pq.Optional(leaf)
	}
	return pq.NewGenericWriter[any](to, pq.NewSchema("schema", pq.Group{wire.Name: leaf}),
		pq.Compression(&fastSnappy{}), pq.DataPageVersion(1), pq.DataPageStatistics(false),
		pq.PageBufferSize(bufferBytes), pq.DictionaryMaxBytes(maxDictionary), pq.WriteBufferSize(0))
}

// pageFilter lets a chunk's pages through, without the magic number before them or the footer after them.
type pageFilter struct {
	to   io.Writer
	skip int
}

func (g *pageFilter) Write(p []byte) (int, error) {
	if g.to == nil {
		return len(p), nil
	}
	skipped := min(g.skip, len(p))
	g.skip -= skipped
	n, err := g.to.Write(p[skipped:])
	return skipped + n, err
}

// fastSnappy compresses at Snappy's usual effort. parquet-go's own codec tries harder, and is much slower.
type fastSnappy struct{ snappy.Codec }

func (*fastSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}
