package parquet

import (
	"cmp"
	"io"

	pq "github.com/parquet-go/parquet-go"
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

// isNarrow reports whether a decimal type is stored in 32 bits.
func isNarrow(t kernel.Type) bool { return t.Precision() <= 9 }

// isFixed reports whether a type's values never go into a dictionary.
func isFixed(t kernel.Type) bool {
	t = scalar(t)
	return t == kernel.Bool || t == kernel.F16 || isRaw(t)
}

// leafOf is the Parquet type of a column's values, or of its lists' elements.
func leafOf(t kernel.Type) pq.Node {
	switch t = scalar(t); {
	case t.IsWord() && t.IsUnsigned():
		return pq.Uint(8 * t.Size())
	case t.IsWord() && t.IsSigned():
		return pq.Int(8 * t.Size())
	case t == kernel.F16:
		return pq.Leaf(pq.FixedLenByteArrayType(2))
	case t == kernel.F32:
		return pq.Leaf(pq.FloatType)
	case t == kernel.F64:
		return pq.Leaf(pq.DoubleType)
	case t == kernel.Bool:
		return pq.Leaf(pq.BooleanType)
	case t == kernel.Bytes:
		return pq.Leaf(pq.ByteArrayType)
	case t == kernel.JSON:
		return pq.JSON()
	case t == kernel.Timestamp:
		return pq.Timestamp(pq.Microsecond)
	case t == kernel.Date:
		return pq.Date()
	case t.IsDecimal() && isNarrow(t):
		return pq.Decimal(t.Scale(), t.Precision(), pq.Int32Type)
	case t.IsDecimal():
		return pq.Decimal(t.Scale(), t.Precision(), pq.Int64Type)
	case t == kernel.UUID:
		return pq.UUID()
	case isRaw(t):
		return pq.Leaf(pq.FixedLenByteArrayType(16))
	default:
		return pq.String()
	}
}

// describe is a column's part of the file's schema.
func describe(wire kernel.Wire) ([]format.SchemaElement, error) {
	w := newWriter(io.Discard, wire, leafOf(wire.Type))
	if err := w.Close(); err != nil {
		return nil, err
	}
	elements := w.File().Metadata().Schema[1:]
	if scalar(wire.Type) == kernel.F16 { // parquet-go has no node for it.
		elements[len(elements)-1].LogicalType = format.LogicalType{Value: &format.Float16Type{}}
	}
	return elements, nil
}
