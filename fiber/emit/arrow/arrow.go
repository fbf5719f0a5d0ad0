// Package arrow writes a data set as an Apache Arrow IPC file, with a record batch for each block.
package arrow

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// Format is Arrow's IPC file format, also known as Feather 2. It is not compressed, so a reader can map it into memory.
func Format() emit.Format { return arrowFormat{emit.CSV()} }

// arrowFormat has CSV's encoder, by which blocks are sized.
type arrowFormat struct{ emit.Format }

func (arrowFormat) Header([]kernel.Wire) []byte { return nil }

func (arrowFormat) HasSchema() bool { return true }

func (arrowFormat) BlockBytes() int { return 4 << 20 }

func (arrowFormat) Create(w io.Writer, columns []kernel.Wire) (emit.BlockFile, error) {
	if len(columns) == 0 {
		return nil, errors.New("an Arrow file needs at least one column")
	}
	var fields []arrow.Field
	for _, c := range columns {
		fields = append(fields, fieldOf(c))
	}
	f := &file{out: bufio.NewWriter(w), columns: columns, schema: arrow.NewSchema(fields, nil)}
	var err error
	f.writer, err = ipc.NewFileWriter(f.out, ipc.WithSchema(f.schema))
	return f, err
}

type file struct {
	out     *bufio.Writer
	writer  *ipc.FileWriter
	columns []kernel.Wire
	schema  *arrow.Schema
}

func (f *file) NewBlock() emit.Block {
	b := &block{file: f}
	for i, c := range f.columns {
		b.columns = append(b.columns, newColumn(c.Type, f.schema.Field(i).Type))
	}
	return b
}

func (f *file) Close() error {
	if err := f.writer.Close(); err != nil {
		return err
	}
	return f.out.Flush()
}

// block is a record batch.
type block struct {
	file    *file
	columns []*column
}

func (*block) AddHeader([]byte) {}

func (b *block) Add(batch *kernel.Batch) error {
	for i, c := range b.columns {
		if err := c.add(batch, i); err != nil {
			return fmt.Errorf("column %s: %w", b.file.columns[i].Name, err)
		}
	}
	return nil
}

func (*block) Seal() error { return nil }

func (b *block) Commit() error {
	rows := b.columns[0].rows
	if rows == 0 {
		return nil
	}
	var arrays []arrow.Array
	for _, c := range b.columns {
		arrays = append(arrays, array.MakeFromData(c.data()))
	}
	err := b.file.writer.Write(array.NewRecordBatch(b.file.schema, arrays, int64(rows)))
	for _, c := range b.columns {
		c.reset()
	}
	if err != nil {
		return err
	}
	return b.file.out.Flush()
}
