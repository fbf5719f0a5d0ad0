package mysql

import (
	"bytes"
	sqldriver "database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/go-sql-driver/mysql"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/reply"
)

// form is how a column that the library gives as bytes is written in JSON.
type form uint8

const (
	textForm form = iota
	numberForm
	jsonForm
	bitsForm
	binaryForm
	// openedForm is text, unless it is a JSON object or array.
	openedForm
)

// of settles the form of one cell.
func (f form) of(cell []byte) form {
	if f != openedForm {
		return f
	}
	if cell = bytes.TrimLeft(cell, " \t\r\n"); len(cell) > 0 && (cell[0] == '{' || cell[0] == '[') && json.Valid(cell) {
		return jsonForm
	}
	return textForm
}

func formOf(typeName string) form {
	switch typeName {
	case "DECIMAL", "UNSIGNED BIGINT":
		return numberForm
	case "JSON":
		return jsonForm
	case "BIT":
		return bitsForm
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "GEOMETRY", "VECTOR":
		return binaryForm
	default:
		return textForm
	}
}

// libraryRows is what the library's rows can do.
type libraryRows interface {
	sqldriver.RowsNextResultSet
	ColumnTypeDatabaseTypeName(column int) string
}

// result is that of a call's last command that returns rows or, while there is none, of its last command.
type result struct {
	plan    *plan
	columns []string
	forms   []form
	row     []sqldriver.Value
	body    []byte
	count   uint64
	// typed has the rows once more if a column is binary. Its capture must be bytes to find the same row again.
	typed *driver.Rows
}

func (r *result) reset(p *plan) {
	// Nil columns would let any capture pass.
	r.plan, r.columns, r.body, r.count, r.typed = p, []string{}, r.body[:0], 0, nil
}

func (r *result) reply() driver.Reply {
	if r.plan.ReadsBody && len(r.columns) == 0 {
		r.body = append(r.body, "[]"...)
	}
	return driver.Reply{Body: r.body, Rows: r.typed, Columns: r.columns, Count: r.count, Counted: true}
}

// read takes every set of rows. After an error of its own, the rest are unread and the connection is of no use.
func (r *result) read(all sqldriver.Rows, from *socket) error {
	rows, ok := all.(libraryRows)
	if !ok {
		return mysql.ErrMalformPkt
	}
	for {
		if err := r.readSet(rows, from); err != nil {
			return err
		}
		from.room = minReadLimit
		if err := rows.NextResultSet(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *result) readSet(rows libraryRows, from *socket) error {
	if len(rows.Columns()) == 0 {
		return nil
	}
	r.start(rows)
	for {
		// The library holds a whole row in memory, even one that is only counted.
		from.room = min(r.plan.MaxBody, math.MaxInt32) + minReadLimit
		if err := rows.Next(r.row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if r.count++; !r.plan.ReadsBody {
			continue
		}
		if r.body = sqlop.AppendRow(r.body, r.columns, r.appendCell); int64(len(r.body)) >= r.plan.MaxBody {
			return fail.ErrTooLarge
		}
		if err := r.keepTyped(); err != nil {
			return err
		}
	}
	if r.plan.ReadsBody {
		r.body = append(r.body, ']')
	}
	return nil
}

func (r *result) start(rows libraryRows) {
	r.columns, r.count, r.typed = rows.Columns(), 0, nil
	if r.row = slices.Grow(r.row[:0], len(r.columns))[:len(r.columns)]; !r.plan.ReadsBody {
		return
	}
	r.body, r.forms = append(r.body[:0], '['), r.forms[:0]
	for i, name := range r.columns {
		f := formOf(rows.ColumnTypeDatabaseTypeName(i))
		if f == textForm && slices.Contains(r.plan.opened, name) {
			f = openedForm
		}
		r.forms = append(r.forms, f)
	}
	if slices.Contains(r.forms, binaryForm) {
		r.typed = &driver.Rows{Columns: r.columns}
	}
}

// appendCell keeps a number's own digits. What JSON has no form for, such as a date, is a string.
func (r *result) appendCell(dst []byte, column int) []byte {
	switch v := r.row[column].(type) {
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case bool:
		return strconv.AppendBool(dst, v)
	case float32:
		return appendFloat(dst, float64(v), 32)
	case float64:
		return appendFloat(dst, v, 64)
	case []byte:
		return r.forms[column].of(v).append(dst, v)
	default:
		return append(dst, "null"...)
	}
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	if size := math.Abs(x); size == 0 || 1e-5 <= size && size < 1e15 {
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, bits)
}

func (f form) append(dst, cell []byte) []byte {
	switch f {
	case numberForm:
		for len(cell) > 1 && cell[0] == '0' && cell[1] != '.' { // JSON has no ZEROFILL.
			cell = cell[1:]
		}
		return append(dst, cell...)
	case jsonForm:
		return append(dst, cell...)
	case bitsForm:
		var n uint64
		for _, b := range cell {
			n = n<<8 | uint64(b)
		}
		return strconv.AppendUint(dst, n, 10)
	case binaryForm:
		return append(hex.AppendEncode(append(dst, '"'), cell), '"')
	default:
		return sqlop.AppendString(dst, cell)
	}
}

// keepTyped gives each cell that is not binary the value that a capture from the body would have.
func (r *result) keepTyped() (err error) {
	for i := 0; r.typed != nil && i < len(r.row) && err == nil; i++ {
		var v kernel.Value
		switch cell, isBytes := r.row[i].([]byte); {
		case r.row[i] == nil:
		case isBytes && r.forms[i] == binaryForm:
			v, err = kernel.ValueOf(slices.Clone(cell))
		case isBytes && r.forms[i].of(cell) == textForm:
			v, err = kernel.ValueOf(string(cell))
		case isBytes && r.forms[i].of(cell) == jsonForm:
			v, err = reply.JSON(string(cell))
		default:
			if truth, isBool := r.row[i].(bool); isBool {
				v, err = kernel.ValueOf(truth)
			} else {
				v = reply.Number(string(r.appendCell(nil, i)))
			}
		}
		r.typed.Values = append(r.typed.Values, v)
	}
	return err
}
