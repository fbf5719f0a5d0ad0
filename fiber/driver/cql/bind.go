package cql

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/tidwall/gjson"

	"github.com/pdrun/pdrun/fiber/driver"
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
	v, whole := b.whole(b.args)
	switch typ, to := v.Type(), info.Type(); {
	case whole && v.IsNone():
		return nil, nil
	case typ == kernel.Bytes && to == gocql.TypeBlob:
		data, _ := kernel.As[[]byte](v) // The type is known.
		b.data = append(b.data[:0], data...)
		return b.data, nil
	case typ.Elem() == kernel.F32 && holdsFloats(info):
		err = b.encodeFloats(info, v)
	case typ == kernel.JSON && !isText(to):
		b.data, err = appendItem(b.data[:0], info, gjson.Parse(v.String()))
		if errors.Is(err, errNullItem) && v.String() == "null" {
			return nil, nil
		}
	default:
		if b.text, err = driver.AppendText(b.text[:0], b.term.text, b.args); err != nil {
			return nil, err
		}
		if typ.IsVector() && !isText(to) {
			b.text = kernel.JSONForm.Append(b.text[:0], v)
		}
		b.data, err = appendEncoded(b.data[:0], info, b.text)
	}
	if err != nil {
		return nil, b.failure(err)
	}
	return b.data, nil
}

func holdsFloats(info gocql.TypeInfo) bool {
	vector, ok := info.(gocql.VectorType)
	return ok && vector.SubType.Type() == gocql.TypeFloat
}

// encodeFloats is the short way for the vectors of a search, which are long.
func (b *boundValue) encodeFloats(info gocql.TypeInfo, v kernel.Value) error {
	floats, _ := kernel.As[[]float32](v) // The type is known.
	if vector, _ := info.(gocql.VectorType); len(floats) != vector.Dimensions {
		return wrongLength(len(floats), vector.Dimensions)
	}
	b.data = b.data[:0]
	for _, f := range floats {
		b.data = binary.BigEndian.AppendUint32(b.data, math.Float32bits(f))
	}
	return nil
}

func (t *term) failure(err error) error { return bindError(fmt.Errorf("{%s}: %w", t.wire, err)) }

func wrongLength(got, want int) error {
	return fmt.Errorf("it has %d items, and its column takes %d", got, want)
}
