package postgres

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
)

// result is that of a call's last command that returns rows or, while there is none, of its last command.
type result struct {
	plan *plan
	body []byte
	// types are those of the plan's columns.
	types []uint32
	count uint64
	// inRows says that the present command returns rows.
	wantsBody, hasRows, inRows bool
}

func (r *result) reset(p *plan) {
	*r = result{plan: p, body: r.body[:0], types: r.types[:0], wantsBody: p.ReadsBody}
}

func (r *result) reply() driver.Reply {
	columns := []string{} // Nil would let any capture pass.
	if r.hasRows {
		columns = r.plan.columns
	} else if r.wantsBody {
		r.body = append(r.body, "[]"...)
	}
	return driver.Reply{Body: r.body, Columns: columns, Count: r.count, Counted: true}
}

// start begins a command's rows.
func (r *result) start(fields []pgproto3.FieldDescription) {
	if len(fields) == 0 {
		return
	}
	r.hasRows, r.inRows, r.count, r.types = true, true, 0, r.types[:0]
	names := slices.Grow(r.plan.columns[:0], len(fields))[:len(fields)]
	for i, f := range fields {
		if r.types = append(r.types, f.DataTypeOID); names[i] != string(f.Name) {
			names[i] = string(f.Name)
		}
	}
	if r.plan.columns = names; r.wantsBody {
		r.body = append(r.body[:0], '[')
	}
}

// add takes a row, and reports whether the body is still within max_body.
func (r *result) add(values [][]byte) bool {
	if !r.inRows {
		return true
	}
	if r.count++; !r.wantsBody {
		return true
	}
	if len(values) != len(r.types) { // The rowFilter took it out.
		return false
	}
	r.body = sqlop.AppendRow(r.body, r.plan.columns, func(dst []byte, i int) []byte { return appendCell(dst, r.types[i], values[i]) })
	return int64(len(r.body)) < r.plan.MaxBody // It has yet to get its closing bracket.
}

// end takes a command's tag, whose last word counts the rows that it affected, if it has such a count.
func (r *result) end(tag []byte) {
	switch {
	case r.inRows && r.wantsBody:
		r.body = append(r.body, ']')
	case !r.hasRows:
		r.count = 0
		if word := tag[bytes.LastIndexByte(tag, ' ')+1:]; len(word) > 0 && word[0] <= '9' {
			r.count, _ = strconv.ParseUint(string(word), 10, 64) // Any other word counts none.
		}
	}
	r.inRows = false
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
	return sqlop.AppendString(dst, text)
}
