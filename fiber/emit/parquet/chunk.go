package parquet

import (
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pdrun/pdrun/kernel"
)

// maxDictionary is the size past which the rest of a chunk does without its dictionary.
const maxDictionary = 1 << 20

// chunk is one column of a row group. Its encodings follow from the values alone, never from how an engine holds them.
type chunk struct {
	*column
	scratch *scratch
	page    page
	bounds  bounds
	// indexing holds until a page does better without the dictionary. The pages after it then have none either.
	indexing   bool
	dictionary dictionary
	// data is the body of the page that is being encoded.
	data []byte
	// ended has the data pages, and last the dictionary's. Each has a body of its own, since one growing buffer would
	// leave several times its size in garbage. Spare has the bodies of earlier row groups.
	ended []endedPage
	spare [][]byte
	codec format.CompressionCodec
}

type endedPage struct {
	header format.PageHeader
	body   []byte
}

func newChunk(c *column, s *scratch) *chunk {
	k := &chunk{column: c, scratch: s, page: page{column: c}}
	k.reset()
	return k
}

func (c *chunk) reset() {
	for _, p := range slices.Backward(c.ended) {
		if cap(p.body) <= 4*pageBytes { // Larger ones would pile up, where long values come now and then.
			c.spare = append(c.spare, p.body[:0])
		}
	}
	c.ended, c.bounds.found = slices.Delete(c.ended, 0, len(c.ended)), false
	c.indexing = c.elem != kernel.Bool && c.elem != kernel.F16
	c.dictionary.reset()
}

func (c *chunk) add(b *kernel.Batch, at int) error {
	if !c.Nullable && slices.Contains(b.Nones(at), true) {
		return errors.New("a value is None, though the column is required")
	}
	for row := 0; row < b.Len(); {
		if row = c.page.take(b, at, row); c.page.isFull() {
			if err := c.endPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *chunk) endPage() error {
	p := &c.page
	if p.rows == 0 {
		return nil
	}
	c.begin()
	var repetitionErr, definitionErr error
	if len(p.repetitions) > 0 {
		c.data, repetitionErr = c.scratch.appendLevels(c.data, p.repetitions, 1)
		c.data, definitionErr = c.scratch.appendLevels(c.data, p.definitions, c.present+1)
	} else if c.Nullable {
		c.data, definitionErr = c.scratch.appendLevels(c.data, p.definitions, c.present)
	}
	encoding, err := c.encodeValues()
	count := max(p.rows, len(p.repetitions))
	header := format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(count), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(count - p.len())},
	})}
	p.reset()
	return errors.Join(repetitionErr, definitionErr, err, c.keep(header))
}

func (c *chunk) begin() {
	if last := len(c.spare) - 1; last >= 0 {
		c.data, c.spare = c.spare[last], c.spare[:last]
	}
}

// keep makes a page of the data.
func (c *chunk) keep(header format.PageHeader) error {
	if len(c.data) > math.MaxInt32/2 {
		return errors.New("a page would pass 1 GB")
	}
	header.UncompressedPageSize = int32(len(c.data))
	c.ended, c.data = append(c.ended, endedPage{header, c.data}), nil
	return nil
}

func (c *chunk) encodeValues() (encoding format.Encoding, err error) {
	v, d, start, known := &c.page.values, &c.dictionary, len(c.data), c.dictionary.len()
	if c.indexing = c.indexing && c.index(); !c.indexing {
		d.cut(known)
		c.bounds.add(c.column, v)
		c.data, encoding, err = c.scratch.appendValues(c.data, c.column, v, &c.bounds)
		return encoding, err
	}
	fresh := d.since(known)
	c.bounds.add(c.column, &fresh)
	if c.data, err = c.scratch.appendIndices(c.data, c.scratch.ints, d.len()); err != nil || known > 0 || !c.isInteger() {
		return format.RLEDictionary, err
	}
	// Integers that repeat, such as a rising key, may still be smaller as steps, so the first page is tried both ways.
	// It is charged half of the dictionary, which later pages share.
	indexed := len(c.data)
	c.data, encoding, err = c.scratch.appendValues(c.data, c.column, v, &c.bounds)
	if indexed-start+d.len()*c.width/2 <= len(c.data)-indexed {
		c.data = c.data[:indexed]
		return format.RLEDictionary, err
	}
	d.cut(0)
	c.data, c.indexing = slices.Delete(c.data, start, indexed), false
	return encoding, err
}

// index puts the page's indices into the scratch, unless over three quarters of its values are new.
func (c *chunk) index() bool {
	v, d := &c.page.values, &c.dictionary
	if v.len() == 0 || len(d.text)+8*d.len() > maxDictionary {
		return false
	}
	indices, limit := c.scratch.room(v.len()), d.len()+3*v.len()/4
	if len(v.words) > 0 {
		return d.indexWords(indices, v.words, limit)
	}
	return d.indexTexts(indices, v, limit)
}

// seal ends the last page and the dictionary, and compresses the pages if that pays.
func (c *chunk) seal(with codec) error {
	if err := c.endPage(); err != nil {
		return err
	}
	if count := c.dictionary.len(); count > 0 {
		c.begin()
		c.data = appendPlain(c.data, c.column, &c.dictionary.values)
		header := thrift.New(format.DictionaryPageHeader{NumValues: int32(count), Encoding: format.Plain})
		if err := c.keep(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: header}); err != nil {
			return err
		}
	}
	if c.codec = format.Uncompressed; with.shrinks(c.ended, c.scratch) {
		c.codec = with.id
	}
	for i := range c.ended {
		p := &c.ended[i]
		if c.codec != format.Uncompressed {
			c.scratch.packed = with.append(c.scratch.packed[:0], p.body)
			p.body = append(p.body[:0], c.scratch.packed...)
		}
		p.header.CompressedPageSize, p.header.CRC = int32(len(p.body)), int32(crc32.ChecksumIEEE(p.body))
	}
	return nil
}

// commit writes the pages, and describes them where they now lie.
func (c *chunk) commit(to *file) (format.ColumnMetaData, error) {
	defer c.reset()
	meta := format.ColumnMetaData{Type: c.physical, PathInSchema: c.path, Codec: c.codec, Encoding: []format.Encoding{format.RLE}}
	meta.Statistics.MinValue, meta.Statistics.MaxValue = c.bounds.encode(c.column)
	pages := c.ended
	if last := len(pages) - 1; c.dictionary.len() > 0 {
		meta.DictionaryPageOffset, meta.Encoding = to.offset, append(meta.Encoding, format.Plain)
		if err := c.write(to, &pages[last], &meta); err != nil {
			return meta, err
		}
		pages = pages[:last]
	}
	meta.DataPageOffset = to.offset
	for i := range pages {
		header, _ := pages[i].header.DataPageHeader.Get()
		meta.NumValues += int64(header.NumValues)
		meta.Statistics.NullCount += header.Statistics.NullCount
		if !slices.Contains(meta.Encoding, header.Encoding) {
			meta.Encoding = append(meta.Encoding, header.Encoding)
		}
		if err := c.write(to, &pages[i], &meta); err != nil {
			return meta, err
		}
	}
	return meta, nil
}

func (c *chunk) write(to *file, p *endedPage, meta *format.ColumnMetaData) error {
	start := to.offset
	if err := to.thrift.Encode(&p.header); err != nil {
		return err
	}
	meta.TotalUncompressedSize += to.offset - start + int64(p.header.UncompressedPageSize)
	_, err := to.Write(p.body)
	meta.TotalCompressedSize += to.offset - start
	return err
}
