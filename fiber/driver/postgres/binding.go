package postgres

import (
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// kind is what decides a parameter's SQL type.
type kind = byte

const (
	kindUnknown kind = iota // text and None: the server infers the type, as for a quoted literal
	kindVector
	kindTexts
	kindTimestamp
	kindDate
	kindUUID
	kindInt4
	kindInt8
	kindNumeric
	kindReal // f16 and f32
	kindBool
	kindBytes
	kindJSON
	kindJSONNumber
	kindQuotedBytes // bytes alone within quotes: themselves where the server wants bytea, and elsewhere hex digits
)

// binding is a statement with one cycle's values. Its buffers are reused.
type binding struct {
	// key is the SQL and then kinds, and names a prepared statement.
	key, kinds, text []byte
	values           [][]byte
}

func (b *binding) sql() []byte { return b.key[:len(b.key)-len(b.kinds)] }

func (b *binding) bind(st *sqlop.Statement, args []kernel.Value) (err error) {
	if b.key, err = st.AppendSQL(b.key[:0], args); err != nil {
		return err
	}
	if b.text == nil {
		b.text = []byte{} // An empty value must not be nil, which is NULL.
	}
	b.kinds, b.text, b.values = b.kinds[:0], b.text[:0], b.values[:0]
	for _, p := range st.Params {
		start, k := len(b.text), kindUnknown
		switch v, whole := sqlop.WholeValue(p.Text, args); {
		case whole && v.IsNone():
			b.kinds, b.values = append(b.kinds, k), append(b.values, nil)
			continue
		case p.Quoted && v.Type() == kernel.Bytes:
			b.text, _ = appendValue(b.text, v)
			k = kindQuotedBytes
		case p.Quoted && !isList(v.Type()) && v.Type() != kernel.StrList:
			if b.text, err = driver.AppendText(b.text, p.Text, args); err != nil {
				return err
			}
		default:
			b.text, k = appendValue(b.text, v)
		}
		b.kinds, b.values = append(b.kinds, k), append(b.values, b.text[start:])
	}
	b.key = append(b.key, b.kinds...)
	return nil
}

// appendValue writes a value in PostgreSQL's text format.
func appendValue(dst []byte, v kernel.Value) ([]byte, kind) {
	t := v.Type()
	if t == kernel.Bytes {
		data, _ := kernel.As[[]byte](v) // The type is known.
		return hex.AppendEncode(append(dst, `\x`...), data), kindBytes
	}
	start, k := len(dst), kindUnknown
	dst = kernel.DisplayForm.Append(dst, v)
	text := dst[start:]
	switch {
	case t.IsInteger():
		if n, err := strconv.ParseInt(string(text), 10, 64); err != nil {
			k = kindNumeric
		} else if k = kindInt8; n == int64(int32(n)) {
			k = kindInt4
		}
	case t == kernel.F64 || t.IsDecimal():
		k = kindNumeric
	case t == kernel.Timestamp:
		k = kindTimestamp
	case t == kernel.Date:
		k = kindDate
	case t == kernel.UUID:
		k = kindUUID
	case t == kernel.StrList:
		k = kindTexts
	case t.IsFloat():
		k = kindReal
	case t == kernel.Bool:
		k = kindBool
	case t == kernel.JSON && (text[0] == '-' || '0' <= text[0] && text[0] <= '9'):
		k = kindJSONNumber
	case t == kernel.JSON:
		k = kindJSON
	case isList(t):
		k = kindVector
	}
	return dst, k
}

// isList reports whether a type is written as [1,2]: a vector, or a register with lanes.
func isList(t kernel.Type) bool { return t.Elem().IsInteger() || t.Elem().IsFloat() }

// fit rewrites the values whose text depends on the type that the server wants.
func (b *binding) fit(oids []uint32) {
	for i, k := range b.kinds {
		switch {
		case k == kindVector:
			fitVector(b.values[i], oids[i])
		case k == kindTexts && !takesJSON(oids[i]):
			start := len(b.text)
			b.text = link.AppendArray(b.text, b.values[i])
			b.values[i] = b.text[start:]
		case k == kindQuotedBytes && oids[i] != pgtype.ByteaOID:
			b.values[i] = b.values[i][len(`\x`):]
		}
	}
}

// takesJSON reports whether a list of text stays JSON for a type. Any other is taken for an array, as of an enum.
func takesJSON(oid uint32) bool {
	return slices.Contains([]uint32{pgtype.JSONOID, pgtype.JSONBOID, pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID}, oid)
}

// fitVector turns [1,2] into {1,2} if the server wants an array. JSON and pgvector take it as it is.
func fitVector(text []byte, oid uint32) {
	switch oid {
	case pgtype.Int2ArrayOID, pgtype.Int4ArrayOID, pgtype.Int8ArrayOID, pgtype.Float4ArrayOID, pgtype.Float8ArrayOID,
		pgtype.NumericArrayOID, pgtype.TextArrayOID:
		text[0], text[len(text)-1] = '{', '}'
	}
}

// typings lists the parameter types to offer the server, best first. Integers are 64 bits wide, so that sums do not
// overflow; failing that, as wide as a literal would be, which repeat(text, int) needs. A JSON number is a number before
// it is JSON.
func typings(kinds []kind) [][]uint32 {
	oids := [...][3]uint32{
		kindTimestamp:   {pgtype.TimestamptzOID, pgtype.TimestamptzOID, pgtype.TimestamptzOID},
		kindDate:        {pgtype.DateOID, pgtype.DateOID, pgtype.DateOID},
		kindUUID:        {pgtype.UUIDOID, pgtype.UUIDOID, pgtype.UUIDOID},
		kindInt4:        {pgtype.Int8OID, pgtype.Int4OID, pgtype.Int4OID},
		kindInt8:        {pgtype.Int8OID, pgtype.Int8OID, pgtype.Int8OID},
		kindNumeric:     {pgtype.NumericOID, pgtype.NumericOID, pgtype.NumericOID},
		kindReal:        {pgtype.NumericOID, pgtype.NumericOID, pgtype.NumericOID},
		kindBool:        {pgtype.BoolOID, pgtype.BoolOID, pgtype.BoolOID},
		kindBytes:       {pgtype.ByteaOID, pgtype.ByteaOID, pgtype.ByteaOID},
		kindJSON:        {pgtype.JSONOID, pgtype.JSONBOID, pgtype.JSONBOID},
		kindJSONNumber:  {pgtype.NumericOID, pgtype.NumericOID, pgtype.JSONBOID},
		kindQuotedBytes: {},
	}
	offers := make([][]uint32, len(oids[0]))
	for i := range offers {
		for _, k := range kinds {
			offers[i] = append(offers[i], oids[k][i])
		}
	}
	return slices.CompactFunc(offers, slices.Equal)
}
