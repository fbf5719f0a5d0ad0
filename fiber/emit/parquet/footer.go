package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxHeld is the bytes of row group descriptions past which they wait in a temporary file.
const maxHeld = 4 << 20

// rowGroup is format.RowGroup without the optional ordinal, which has only 16 bits.
type rowGroup struct {
	Columns             []format.ColumnChunk `thrift:"1,required"`
	TotalByteSize       int64                `thrift:"2,required"`
	NumRows             int64                `thrift:"3,required"`
	FileOffset          int64                `thrift:"5,required"`
	TotalCompressedSize int64                `thrift:"6,required"`
}

// fileMetaData is format.FileMetaData with row groups that need not all be in memory.
type fileMetaData struct {
	Version      int32                  `thrift:"1,required"`
	Schema       []format.SchemaElement `thrift:"2,required"`
	NumRows      int64                  `thrift:"3,required"`
	RowGroups    rowGroups              `thrift:"4,required"`
	CreatedBy    string                 `thrift:"6,required"`
	ColumnOrders []format.ColumnOrder   `thrift:"7,required"`
}

// rowGroups is a list of encoded row groups. It is a [thrift.Value], whose other methods are those of any list.
type rowGroups struct {
	thrift.Slice[rowGroup]
	count   int32
	encoded io.Reader
}

func (rowGroups) NullFunc() thrift.NullFunc { return func(reflect.Value) bool { return false } }

func (rowGroups) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		groups, _ := reflect.TypeAssert[rowGroups](v)
		if err := w.WriteList(thrift.List{Size: groups.count, Type: thrift.STRUCT}); err != nil {
			return err
		}
		_, err := io.Copy(w.Writer(), groups.encoded)
		return err
	}
}

// footer gathers the file's metadata, keeping the row groups encoded.
type footer struct {
	fileMetaData
	held    []byte
	maxHeld int
	spill   *os.File
	spilled int64
}

func (f *footer) add(group *rowGroup) error {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), group)
	if err != nil {
		return err
	}
	if f.spilled+int64(len(f.held)+len(encoded)) > math.MaxInt32-maxHeld {
		return errors.New("the Parquet footer would pass 2 GB: write the rows in shards")
	}
	f.held, f.NumRows = append(f.held, encoded...), f.NumRows+group.NumRows
	f.RowGroups.count++
	if len(f.held) < f.maxHeld {
		return nil
	}
	if f.spill == nil {
		f.spill, err = os.CreateTemp("", "pdrun-footer")
	}
	if err == nil {
		_, err = f.spill.Write(f.held)
	}
	if err != nil {
		return fmt.Errorf("setting the Parquet footer aside: %w", err)
	}
	f.held, f.spilled = f.held[:0], f.spilled+int64(len(f.held))
	return nil
}

func (f *footer) finish(to *file) error {
	if f.RowGroups.encoded = bytes.NewReader(f.held); f.spill != nil {
		defer func() { _, _ = f.spill.Close(), os.Remove(f.spill.Name()) }()
		f.RowGroups.encoded = io.MultiReader(io.NewSectionReader(f.spill, 0, f.spilled), f.RowGroups.encoded)
	}
	start := to.offset
	if err := to.thrift.Encode(&f.fileMetaData); err != nil {
		return err
	}
	_, err := to.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(to.offset-start)), magic...))
	return err
}
