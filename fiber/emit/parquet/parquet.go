// Package parquet writes a data set as an Apache Parquet file, with a row group for each block.
//
// Values go from a batch's columns straight into pages. parquet-go gives the types of the page headers and the footer, and
// packs the bits. Its writer is not used: that boxes each value, fixes each column's encoding before any row is seen,
// keeps about a kilobyte for every chunk until the end, and stops at 32,767 row groups.
package parquet

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

const magic = "PAR1"

// Format is Parquet, compressed with Snappy. None is null, and a column that cannot be None is required.
func Format() emit.Format { return Options{}.Format() }

// Options are the choices in a Parquet file. The zero value gives [Format].
type Options struct {
	Compression Compression
	// Version is that of pdrun, for the footer's created_by. It defaults to the module's version in this build.
	Version string
}

// Format is Parquet with these options.
func (o Options) Format() emit.Format { return parquetFormat{emit.CSV(), o} }

// createdBy has the form that readers parse, in which a bracket would start the name of a build.
func (o Options) createdBy() string {
	return "pdrun version " + strings.Trim(cmp.Or(o.Version, moduleVersion(), "devel"), "()")
}

var moduleVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == "github.com/pdrun/pdrun" {
				return m.Version
			}
		}
	}
	return ""
})

// parquetFormat has CSV's encoder, by which blocks are sized.
type parquetFormat struct {
	emit.Format
	options Options
}

func (parquetFormat) Header([]kernel.Wire) []byte { return nil }

func (parquetFormat) HasSchema() bool { return true }

func (parquetFormat) BlockBytes() int { return 8 << 20 }

func (p parquetFormat) Create(w io.Writer, columns []kernel.Wire) (emit.BlockFile, error) {
	if len(columns) == 0 {
		return nil, errors.New("a Parquet file needs at least one column")
	}
	codec, err := p.options.Compression.codec()
	if err != nil {
		return nil, err
	}
	f := &file{out: bufio.NewWriterSize(w, 16<<10), codec: codec}
	f.thrift = thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(f))
	f.footer = footer{maxHeld: maxHeld, fileMetaData: fileMetaData{
		Version: 1, CreatedBy: p.options.createdBy(),
		Schema: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}},
	}}
	seen := map[string]bool{}
	for _, c := range columns {
		if seen[c.Name] {
			return nil, fmt.Errorf("column %s is named twice, which Parquet does not allow", c.Name)
		}
		seen[c.Name] = true
		path := describe(c)
		f.columns = append(f.columns, newColumn(c, path))
		f.footer.Schema = append(f.footer.Schema, path...)
		f.footer.ColumnOrders = append(f.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	_, err = io.WriteString(f, magic) // It stays in the buffer for now.
	return f, err
}

type file struct {
	out     *bufio.Writer
	offset  int64
	thrift  *thrift.Encoder
	codec   codec
	columns []*column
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
		b.chunks = append(b.chunks, newChunk(c, &b.scratch))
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
	file    *file
	chunks  []*chunk
	scratch scratch
	rows    int64
}

func (*block) AddHeader([]byte) {}

func (b *block) Add(batch *kernel.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	for i, c := range b.chunks {
		if err := c.add(batch, i); err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
		}
	}
	b.rows += int64(batch.Len())
	return nil
}

func (b *block) Seal() error {
	for _, c := range b.chunks {
		if err := c.seal(b.file.codec); err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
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
