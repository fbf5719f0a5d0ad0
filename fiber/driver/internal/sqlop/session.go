package sqlop

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// sessionField has SQL that must have run on a connection before the op does.
const sessionField = "session"

// sessionOf gives nil for an op that has no such field.
func (s *Syntax) sessionOf(op *workload.Op, action *workload.Field) (*Statement, error) {
	at := slices.IndexFunc(op.Fields, func(f workload.Field) bool { return f.Name == sessionField })
	if at < 0 {
		return nil, nil
	}
	f := op.Fields[at]
	// A statement that writes and has a verdict must be a transaction, for the verdict to come before its commit.
	if op.Transaction != nil || op.Verify.Value != "" && slices.ContainsFunc(action.Template, func(part workload.Segment) bool {
		return s.Dialect.WritesRows(part.Literal)
	}) {
		return nil, driver.Errorf(f.Offset, "'session' does not go with a transaction, or a write that has 'verify'; start the 'transaction' with SET LOCAL")
	}
	if f.Kind != workload.String || len(f.Template) == 0 {
		return nil, driver.Errorf(f.Offset, "'session' must be SQL text, such as SET work_mem = '64MB'")
	}
	st, err := s.parse(f.Template, op.Holes, false)
	if err != nil {
		return nil, &driver.FieldError{Offset: f.Offset, Err: err}
	}
	if len(st.Params) > 0 {
		return nil, driver.Errorf(f.Offset, "'session' binds no wires: write {%s!} to paste it", st.Params[0].Wire)
	}
	return st, nil
}

// SessionText gives an op's 'session' as it was written, or "" if it has none.
func SessionText(op *workload.Op) string {
	var text strings.Builder
	for _, f := range op.Fields {
		if f.Name != sessionField {
			continue
		}
		for _, part := range f.Template {
			if text.WriteString(part.Literal); part.Hole >= 0 {
				text.WriteString("{" + op.Holes[part.Hole].Value + "}")
			}
		}
	}
	return text.String()
}
