package cql

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
)

var errNullItem = errors.New("a list, a set, a map or a vector cannot hold null, NaN or infinity")

// boundValue is a term with one cycle's values. The library asks for its bytes once it knows the column's type.
type boundValue struct {
	*term
	args       []kernel.Value
	text, data []byte
}

// boundValues are those of one request. Their buffers are reused.
type boundValues struct {
	// values are each a *boundValue, in the form that the library takes.
	values []any
	used   int
}

// bind gives the values of a statement, which are good until used is reset.
func (b *boundValues) bind(s *statement, args []kernel.Value) []any {
	first := b.used
	for i := range s.params {
		if b.used == len(b.values) {
			b.values = append(b.values, &boundValue{data: []byte{}}) // An empty value must not be nil, which is null.
		}
		v, _ := b.values[b.used].(*boundValue)
		v.term, v.args = &s.params[i], args
		b.used++
	}
	return b.values[first:b.used]
}

// MarshalCQL makes a boundValue a [gocql.Marshaler].
func (b *boundValue) MarshalCQL(info gocql.TypeInfo) (_ []byte, err error) {
	if b.isNull(b.args, info) {
		return nil, nil
	}
	if b.data, err = b.appendTerm(b.data[:0], b.term, info); err == nil {
		return b.data, nil
	}
	if _, named := errors.AsType[*driver.Error](err); !named { // It is about a constant within a collection.
		err = b.failure(err)
	}
	return nil, err
}

func (t *term) isNull(args []kernel.Value, info gocql.TypeInfo) bool {
	v, whole := t.whole(args)
	return whole && (v.IsNone() || v.Type() == kernel.JSON && !isText(info.Type()) && v.String() == "null")
}

// appendTerm encodes a term that is not null.
func (b *boundValue) appendTerm(dst []byte, t *term, info gocql.TypeInfo) (_ []byte, err error) {
	v, _ := t.whole(b.args)
	switch typ, to := v.Type(), info.Type(); {
	case t.collection != noLiteral:
		return b.appendLiteral(dst, t, info)
	case typ == kernel.Bytes && to == gocql.TypeBlob:
		data, _ := kernel.As[[]byte](v) // The type is known.
		return append(dst, data...), nil
	case typ == kernel.Bytes && !t.quoted && to != gocql.TypeUUID && to != gocql.TypeTimeUUID:
		err = errors.New("it holds bytes, and its column is not a blob; to_hex makes text of them")
	case typ.Elem() == kernel.F32 && holdsFloats(info):
		dst, err = appendFloats(dst, info, v)
	case typ == kernel.JSON && !isText(to):
		dst, err = appendItem(dst, info, gjson.Parse(v.String()))
	default:
		if b.text, err = t.appendText(b.text[:0], b.args); err != nil {
			return dst, err
		}
		if typ.IsVector() && !isText(to) {
			b.text = kernel.JSONForm.Append(b.text[:0], v)
		}
		dst, err = appendEncoded(dst, info, b.text)
	}
	if err != nil && t.wire != "" {
		err = t.failure(err)
	}
	return dst, err
}

func holdsFloats(info gocql.TypeInfo) bool {
	vector, ok := info.(gocql.VectorType)
	return ok && vector.SubType.Type() == gocql.TypeFloat
}

// appendFloats is the short way for the vectors of a search, which are long.
func appendFloats(dst []byte, info gocql.TypeInfo, v kernel.Value) ([]byte, error) {
	floats, _ := kernel.As[[]float32](v) // The type is known.
	if vector, _ := info.(gocql.VectorType); len(floats) != vector.Dimensions {
		return dst, wrongLength(len(floats), vector.Dimensions)
	}
	for _, f := range floats {
		dst = binary.BigEndian.AppendUint32(dst, math.Float32bits(f))
	}
	return dst, nil
}

func (t *term) failure(err error) error { return fail.Bind(fmt.Errorf("{%s}: %w", t.wire, err)) }

func wrongLength(got, want int) error {
	return fmt.Errorf("it has %d items, and its column takes %d", got, want)
}
