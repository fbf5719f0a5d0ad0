package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/pdrun/pdrun/kernel"
)

func fieldOf(w kernel.Wire) arrow.Field {
	field := arrow.Field{Name: w.Name, Type: typeOf(w.Type), Nullable: w.Nullable}
	// A canonical extension type is only a name on its field. Package extensions would link much of Parquet too.
	if name := map[kernel.Type]string{kernel.JSON: "arrow.json", kernel.UUID: "arrow.uuid"}[w.Type]; name != "" {
		field.Metadata = arrow.NewMetadata([]string{ipc.ExtensionTypeKeyName, ipc.ExtensionMetadataKeyName}, []string{name, ""})
	}
	return field
}

func typeOf(t kernel.Type) arrow.DataType {
	switch {
	case t.Elem() != 0:
		return arrow.ListOf(typeOf(t.Elem()))
	case t == kernel.StrList:
		return arrow.ListOf(arrow.BinaryTypes.String)
	case t.IsDecimal():
		return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}
	case t.IsRegister() || t == kernel.UUID:
		return &arrow.FixedSizeBinaryType{ByteWidth: 16}
	}
	p := &arrow.PrimitiveTypes
	if known := map[kernel.Type]arrow.DataType{
		kernel.U8: p.Uint8, kernel.U16: p.Uint16, kernel.U32: p.Uint32, kernel.U64: p.Uint64,
		kernel.I8: p.Int8, kernel.I16: p.Int16, kernel.I32: p.Int32, kernel.I64: p.Int64,
		kernel.F16: arrow.FixedWidthTypes.Float16, kernel.F32: p.Float32, kernel.F64: p.Float64,
		kernel.Timestamp: arrow.FixedWidthTypes.Timestamp_us, kernel.Date: arrow.FixedWidthTypes.Date32,
		kernel.Bool: arrow.FixedWidthTypes.Boolean, kernel.Bytes: arrow.BinaryTypes.Binary,
	}[t]; known != nil {
		return known
	}
	return arrow.BinaryTypes.String
}
