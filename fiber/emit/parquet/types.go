package parquet

import (
	"cmp"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pdrun/pdrun/kernel"
)

func isList(t kernel.Type) bool { return scalar(t) != t }

// scalar is the type of a list's elements, or else the type itself.
func scalar(t kernel.Type) kernel.Type {
	if t == kernel.StrList {
		return kernel.Str
	}
	return cmp.Or(t.Elem(), t)
}

// isRaw reports whether t is 16 bytes: a uuid, or a register without lanes.
func isRaw(t kernel.Type) bool { return t == kernel.UUID || t.IsRegister() && !isList(t) }

// leafOf is the Parquet type of a column's values, or of its lists' elements.
func leafOf(t kernel.Type) format.SchemaElement {
	switch t = scalar(t); {
	case t.IsWord() && (t.IsUnsigned() || t.IsSigned()):
		return integer(t)
	case t == kernel.F16:
		return fixed(2, &format.Float16Type{})
	case t == kernel.F32:
		return format.SchemaElement{Type: thrift.New(format.Float)}
	case t == kernel.F64:
		return format.SchemaElement{Type: thrift.New(format.Double)}
	case t == kernel.Bool:
		return format.SchemaElement{Type: thrift.New(format.Boolean)}
	case t == kernel.Bytes:
		return format.SchemaElement{Type: thrift.New(format.ByteArray)}
	case t == kernel.JSON:
		return annotated(format.ByteArray, &format.JsonType{}, deprecated.Json)
	case t == kernel.Timestamp:
		micros := &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
		return annotated(format.Int64, micros, deprecated.TimestampMicros)
	case t == kernel.Date:
		return annotated(format.Int32, &format.DateType{}, deprecated.Date)
	case t.IsDecimal():
		return decimal(int32(t.Precision()), int32(t.Scale()))
	case t == kernel.UUID:
		return fixed(16, &format.UUIDType{})
	case isRaw(t):
		return fixed(16, nil)
	default:
		return annotated(format.ByteArray, &format.StringType{}, deprecated.UTF8)
	}
}

// annotated has the older form of the annotation too, which the format asks of writers.
func annotated(t format.Type, logical format.LogicalTypeValue, older deprecated.ConvertedType) format.SchemaElement {
	return format.SchemaElement{Type: thrift.New(t), LogicalType: format.LogicalType{Value: logical}, ConvertedType: thrift.New(older)}
}

func fixed(size int32, logical format.LogicalTypeValue) format.SchemaElement {
	return format.SchemaElement{
		Type: thrift.New(format.FixedLenByteArray), TypeLength: thrift.New(size), LogicalType: format.LogicalType{Value: logical},
	}
}

func integer(t kernel.Type) format.SchemaElement {
	physical := format.Int32
	if t.Size() == 8 {
		physical = format.Int64
	}
	older := map[kernel.Type]deprecated.ConvertedType{
		kernel.U8: deprecated.Uint8, kernel.U16: deprecated.Uint16, kernel.U32: deprecated.Uint32, kernel.U64: deprecated.Uint64,
		kernel.I8: deprecated.Int8, kernel.I16: deprecated.Int16, kernel.I32: deprecated.Int32, kernel.I64: deprecated.Int64,
	}[t]
	return annotated(physical, &format.IntType{BitWidth: int8(8 * t.Size()), IsSigned: t.IsSigned()}, older)
}

func decimal(precision, scale int32) format.SchemaElement {
	physical := format.Int64
	if precision <= 9 {
		physical = format.Int32
	}
	e := annotated(physical, &format.DecimalType{Precision: precision, Scale: scale}, deprecated.Decimal)
	e.Precision, e.Scale = thrift.New(precision), thrift.New(scale)
	return e
}

// describe is a column's part of the file's schema: the way from the root to its values.
func describe(wire kernel.Wire) []format.SchemaElement {
	path := []format.SchemaElement{leafOf(wire.Type)}
	path[0].RepetitionType.Set(format.Required)
	if isList(wire.Type) {
		path[0].Name = "element"
		one := thrift.New[int32](1)
		path = []format.SchemaElement{
			{
				RepetitionType: thrift.New(format.Required), NumChildren: one,
				LogicalType: format.LogicalType{Value: &format.ListType{}}, ConvertedType: thrift.New(deprecated.List),
			},
			{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: one},
			path[0],
		}
	}
	if path[0].Name = wire.Name; wire.Nullable {
		path[0].RepetitionType.Set(format.Optional)
	}
	return path
}

// column is what all the chunks of one column share.
type column struct {
	kernel.Wire
	// elem is the type of the values, which in a list are its elements.
	elem     kernel.Type
	physical format.Type
	// width is the bytes in a plain value. It is 0 for a bool, and for values that have lengths.
	width int
	path  []string
	// present is the definition level of a cell that is not None. That of a list's element is one more.
	present uint8
}

func newColumn(wire kernel.Wire, path []format.SchemaElement) *column {
	c, leaf := &column{Wire: wire, elem: scalar(wire.Type)}, path[len(path)-1]
	c.physical, _ = leaf.Type.Get()
	length, _ := leaf.TypeLength.Get()
	c.width = int(length) + map[format.Type]int{format.Int32: 4, format.Float: 4, format.Int64: 8, format.Double: 8}[c.physical]
	for _, e := range path {
		c.path = append(c.path, e.Name)
	}
	if wire.Nullable {
		c.present = 1
	}
	return c
}

func (c *column) isInteger() bool { return c.physical == format.Int32 || c.physical == format.Int64 }

func (c *column) isFloat() bool { return c.physical == format.Float || c.physical == format.Double }
