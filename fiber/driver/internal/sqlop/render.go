package sqlop

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// AppendSQL pastes the raw wires. A negative value is kept apart from a minus sign, as the two would start a comment.
func (st *Statement) AppendSQL(dst []byte, args []kernel.Value) (_ []byte, err error) {
	from := 0
	for _, at := range st.subtracted {
		if strings.HasPrefix(args[st.sql[at].Hole].String(), "-") {
			if dst, err = driver.AppendText(dst, st.sql[from:at], args); err != nil {
				return dst, err
			}
			dst, from = append(dst, ' '), at
		}
	}
	return appendSQL(dst, st.sql[from:], args)
}

func appendSQL(dst []byte, sql workload.Template, args []kernel.Value) ([]byte, error) {
	dst, err := driver.AppendText(dst, sql, args)
	if err == nil && bytes.IndexByte(dst, 0) >= 0 {
		err = fail.Bind(errNUL)
	}
	return dst, err
}

// WholeValue gives the value of a template that is one hole.
func WholeValue(t workload.Template, args []kernel.Value) (v kernel.Value, ok bool) {
	if !driver.IsHole(t) {
		return v, false
	}
	return args[t[0].Hole], true
}

// WithPlaceholders gives a copy in which each parameter's question mark is some other SQL, such as a cast of it.
func (st *Statement) WithPlaceholders(sqlOf func(param int) string) *Statement {
	changed := *st
	changed.sql = slices.Clone(st.sql)
	for i, p := range st.Params {
		changed.sql[p.at].Literal = sqlOf(i)
	}
	return &changed
}

// Describe shows SQL with the value of each parameter, which is nil for NULL. Mark comes before a parameter's number.
func Describe(sql, mark string, values [][]byte) string {
	line, separator := []byte(strings.TrimSpace(sql)), " -- "
	for i, v := range values {
		text := "NULL"
		if v != nil {
			text = "'" + strings.ReplaceAll(string(v), "'", "''") + "'"
		}
		line, separator = fmt.Appendf(line, "%s%s%d = %s", separator, mark, i+1, text), ", "
	}
	return string(line)
}
