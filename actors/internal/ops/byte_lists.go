package ops

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// byteLists names the captures that last took a whole column of bytes. Such a list is JSON, and so holds hex digits, which
// would not find their rows again.
type byteLists map[string]bool

// note comes with each capture that is taken. Rows may be nil.
func (l *byteLists) note(c plan.Capture, rows *driver.Rows) {
	delete(*l, c.Wire)
	if rows == nil || c.Fold != "" || len(c.Path) != 2 || c.Path[0] != "*" {
		return
	}
	column := slices.Index(rows.Columns, c.Path[1])
	for i := 0; column >= 0 && i < rows.Len(); i++ {
		if rows.Row(i)[column].Type() == kernel.Bytes {
			if *l == nil {
				*l = byteLists{}
			}
			(*l)[c.Wire] = true
			return
		}
	}
}

// item gives one of a list's items the type that it had in its column. A null is None, as it is in a capture.
func (l byteLists) item(list string, v kernel.Value) kernel.Value {
	if v.Type() == kernel.JSON && v.String() == "null" {
		return kernel.Value{}
	}
	if !l[list] || v.Type() != kernel.Str {
		return v
	}
	text, _ := kernel.As[string](v) // It is text.
	if data, err := hex.DecodeString(text); err == nil {
		v, _ = kernel.ValueOf(data) // It is shorter than the text.
	}
	return v
}

// listOf gives the source of a comprehension's variable, without any braces around it.
func listOf(comprehension, variable string) string {
	for _, c := range outline.OfSweep(comprehension).Clauses {
		if slices.Equal(c.Names, []string{variable}) {
			return strings.Trim(c.Source, "{} ")
		}
	}
	return ""
}
