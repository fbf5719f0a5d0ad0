package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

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

// footerHead is the fields of format.FileMetaData before the row groups, which are field 4.
type footerHead struct {
	Version int32                  `thrift:"1,required"`
	Schema  []format.SchemaElement `thrift:"2,required"`
	NumRows int64                  `thrift:"3,required"`
}

// footerTail is fields 6 and 7. Compact Thrift numbers a field by its distance from the last, so these count from 4.
type footerTail struct {
	CreatedBy    string               `thrift:"2,required"`
	ColumnOrders []format.ColumnOrder `thrift:"3,required"`
}

// footer gathers the file's metadata, keeping the row groups encoded.
type footer struct {
	schema       []format.SchemaElement
	orders       []format.ColumnOrder
	rows, groups int64
	held         []byte
	maxHeld      int
	spill        *os.File
	spilled      int64
}

func (f *footer) add(group *rowGroup) error {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), group)
	if err != nil {
		return err
	}
	if f.spilled+int64(len(f.held)+len(encoded)) > math.MaxInt32-maxHeld {
		return errors.New("the Parquet footer would pass 2 GB: write the rows in shards")
	}
	f.held, f.rows, f.groups = append(f.held, encoded...), f.rows+group.NumRows, f.groups+1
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

func (f *footer) finish(w io.Writer) error {
	if f.spill != nil {
		defer func() { _, _ = f.spill.Close(), os.Remove(f.spill.Name()) }()
	}
	head, headErr := thrift.Marshal(new(thrift.CompactProtocol), &footerHead{1, f.schema, f.rows})
	tail, tailErr := thrift.Marshal(new(thrift.CompactProtocol), &footerTail{"pdrun", f.orders})
	if err := errors.Join(headErr, tailErr); err != nil {
		return err
	}
	// In place of the head's end mark: the next field is a list, of structs, whose count follows.
	head = binary.AppendUvarint(append(head[:len(head)-1], 0x19, 0xfc), uint64(f.groups))
	if _, err := w.Write(head); err != nil {
		return err
	}
	if f.spill != nil {
		if _, err := io.Copy(w, io.NewSectionReader(f.spill, 0, f.spilled)); err != nil {
			return err
		}
	}
	f.held = append(f.held, tail...)
	f.held = binary.LittleEndian.AppendUint32(f.held, uint32(int64(len(head)+len(f.held))+f.spilled))
	_, err := w.Write(append(f.held, magic...))
	return err
}
