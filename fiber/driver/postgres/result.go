package postgres

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pdrun/pdrun/fiber/driver"
)

// result is that of a call's last command that returns rows or, while there is none, of its last command.
type result struct {
	body                         []byte
	columns                      []string
	count                        uint64
	maxBody                      int64
	wantsBody, hasRows, tooLarge bool
}

var errTooLarge = errors.New("the reply is too large")

func (r *result) reset(wantsBody bool, maxBody int64) {
	*r = result{body: r.body[:0], columns: r.columns[:0], wantsBody: wantsBody, maxBody: maxBody}
	if r.columns == nil {
		r.columns = []string{} // Nil would let any capture pass.
	}
}

func (r *result) reply() driver.Reply {
	if r.wantsBody && !r.hasRows {
		r.body = append(r.body, "[]"...)
	}
	return driver.Reply{Body: r.body, Columns: r.columns, Count: r.count, Counted: true}
}

// read closes rows, unless it gives errTooLarge.
func (r *result) read(rows *pgconn.ResultReader) error {
	columns := rows.FieldDescriptions()
	if len(columns) == 0 {
		tag, err := rows.Close()
		if !r.hasRows {
			r.count = uint64(tag.RowsAffected())
		}
		return err
	}
	r.hasRows, r.count, r.columns = true, 0, r.columns[:0]
	for _, f := range columns {
		r.columns = append(r.columns, f.Name)
	}
	if r.wantsBody {
		r.body = append(r.body[:0], '[')
	}
	for ; rows.NextRow(); r.count++ {
		if !r.wantsBody {
			continue
		}
		values := rows.Values()
		if len(values) > 0 {
			r.appendRow(columns, values)
		}
		// A row with no values is one that the rowFilter took out. The body has yet to get its closing bracket.
		if r.tooLarge = len(values) == 0 || int64(len(r.body)) >= r.maxBody; r.tooLarge {
			return errTooLarge
		}
	}
	if r.wantsBody {
		r.body = append(r.body, ']')
	}
	_, err := rows.Close()
	return err
}

func (r *result) appendRow(columns []pgconn.FieldDescription, values [][]byte) {
	if r.count > 0 {
		r.body = append(r.body, ',')
	}
	r.body = append(r.body, '{')
	for i, f := range columns {
		if i > 0 {
			r.body = append(r.body, ',')
		}
		r.body = appendCell(append(appendString(r.body, f.Name), ':'), f.DataTypeOID, values[i])
	}
	r.body = append(r.body, '}')
}

// appendCell keeps a number's own digits. What JSON has no form for, such as NaN or a date, is a string.
func appendCell(dst []byte, oid uint32, text []byte) []byte {
	if text == nil {
		return append(dst, "null"...)
	}
	switch oid {
	case pgtype.BoolOID:
		return strconv.AppendBool(dst, string(text) == "t")
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.JSONOID, pgtype.JSONBOID:
		return append(dst, text...)
	case pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
		if json.Valid(text) {
			return append(dst, text...)
		}
	}
	return appendString(dst, text)
}

func appendString[T string | []byte](dst []byte, text T) []byte {
	return append(driver.EscapeJSON(append(append(dst, '"'), text...), len(dst)+1), '"')
}
