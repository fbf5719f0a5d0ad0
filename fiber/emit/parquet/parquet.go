// Package parquet writes a data set as an Apache Parquet file, with a row group for each block.
//
// parquet-go encodes each column chunk as if it were a file of its own, and this package joins the chunks under one
// footer. One writer for the whole file would fix each column's encoding before any row is seen, keep about a kilobyte
// for every chunk until the end, and stop at 32,767 row groups.
package parquet

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

const magic = "PAR1"

// Format is Parquet, compressed with Snappy. None is null, and a column that cannot be None is required.
func Format() emit.Format { return parquetFormat{emit.CSV()} }

// parquetFormat has CSV's encoder, by which blocks are sized.
type parquetFormat struct{ emit.Format }

func (parquetFormat) Header([]kernel.Wire) []byte { return nil }

func (parquetFormat) HasSchema() bool { return true }

func (parquetFormat) BlockBytes() int { return 8 << 20 }

func (parquetFormat) Create(w io.Writer, columns []kernel.Wire) (emit.BlockFile, error) {
	if len(columns) == 0 {
		return nil, errors.New("a Parquet file needs at least one column")
	}
	f := &file{out: bufio.NewWriterSize(w, 16<<10), columns: columns}
	f.footer.schema, f.footer.maxHeld = []format.SchemaElement{{Name: "schema"}}, maxHeld
	f.footer.schema[0].NumChildren.Set(int32(len(columns)))
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] {
			return nil, fmt.Errorf("column %s is named twice, which Parquet does not allow", c.Name)
		}
		seen[c.Name] = true
		elements, err := describe(c)
		if err != nil {
			return nil, err
		}
		f.footer.schema = append(f.footer.schema, elements...)
		f.footer.orders = append(f.footer.orders, *leafOf(c.Type).Type().ColumnOrder())
	}
	_, err := io.WriteString(f, magic) // It stays in the buffer for now.
	return f, err
}

type file struct {
	out     *bufio.Writer
	offset  int64
	columns []kernel.Wire
	footer  footer
}

func (f *file) Write(p []byte) (int, error) {
	n, err := f.out.Write(p)
	f.offset += int64(n)
	return n, err
}

func (f *file) NewBlock() emit.Block {
	b := &block{file: f}
	for _, c := range f.columns {
		b.chunks = append(b.chunks, &chunk{wire: c})
	}
	return b
}

func (f *file) Close() error {
	if err := f.footer.finish(f); err != nil {
		return err
	}
	return f.out.Flush()
}

// block is a row group.
type block struct {
	file   *file
	chunks []*chunk
	cells  cells
	rows   int64
}

func (*block) AddHeader([]byte) {}

func (b *block) Add(batch *kernel.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	for i, c := range b.chunks {
		err := b.cells.load(batch, i, c.wire)
		if err == nil {
			err = c.add(&b.cells)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", c.wire.Name, err)
		}
	}
	b.rows += int64(batch.Len())
	return nil
}

func (b *block) Seal() error {
	for _, c := range b.chunks {
		if err := c.endPage(); err != nil {
			return fmt.Errorf("column %s: %w", c.wire.Name, err)
		}
	}
	return nil
}

func (b *block) Commit() error {
	if b.rows == 0 {
		return nil
	}
	group := rowGroup{NumRows: b.rows, FileOffset: b.file.offset}
	b.rows = 0
	for _, c := range b.chunks {
		meta, err := c.commit(b.file)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
	}
	if err := b.file.out.Flush(); err != nil {
		return err
	}
	return b.file.footer.add(&group)
}
