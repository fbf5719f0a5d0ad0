// Package sqlop is what the drivers of SQL databases share: their fields, the turning of wires into parameters, rows as
// JSON, and the handling of a socket.
package sqlop

import (
	"regexp"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// Syntax is what sets one database's ops apart.
type Syntax struct {
	Adapter string
	Dialect *sqllex.Dialect
	// Sessions says that the driver runs the Session of a Call.
	Sessions bool
	// TypeName finds, at the end of some code, the type of a constant such as DATE '2024-01-01', which takes no parameter.
	TypeName *regexp.Regexp
	// Cast gives the SQL around a parameter that stands for such a constant. Rest follows the constant, and it takes some bytes of that.
	Cast func(typ, rest string) (before, after string, taken int)
}

// Declaration lacks only what concerns the dsn: its secrets and its files.
func (s *Syntax) Declaration() workload.Declaration {
	d := workload.Declaration{
		Settings: []string{"dsn", "timeout", "max_body"},
		Fields: []workload.FieldDeclaration{
			{Name: "stmt", Alone: true, SQL: s.Dialect},
			{Name: "prepared", Alone: true}, {Name: "raw", Alone: true},
			{Name: "transaction", Alone: true, Steps: true, SQL: s.Dialect},
			{Name: "copy", Batch: true}, {Name: "columns", Columns: true},
		},
		BorrowsArgs: true,
	}
	if s.Sessions {
		d.Fields = append(d.Fields, workload.FieldDeclaration{Name: sessionField})
	}
	return d
}

// DSN gives an op's setting.
func DSN(op *workload.Op) string { return strings.TrimSpace(op.Settings["dsn"]) }

// Call is a statement, a copy or, with neither, the start or the end of a transaction.
type Call struct {
	Role      workload.Role
	Statement *Statement
	Copy      *Copy
	// Session, if set, has no parameters, and must be the last of its kind to have run on the connection.
	Session   *Statement
	Timeout   time.Duration
	ReadsBody bool
	MaxBody   int64
}

// Check vets all of an op but its dsn.
func (s *Syntax) Check(op *workload.Op) error {
	if op.Transaction != nil {
		action, _, err := s.actionOf(op)
		if err == nil {
			_, err = s.sessionOf(op, action)
		}
		if err != nil {
			return err
		}
	}
	for _, call := range op.Calls() {
		if _, err := s.Compile(call); err != nil {
			return err
		}
	}
	return nil
}

// Compile reads one of an op's calls.
func (s *Syntax) Compile(op *workload.Op) (c Call, err error) {
	if c.Timeout, err = driver.Timeout(op); err != nil {
		return c, err
	}
	if c.MaxBody, err = driver.MaxBody(op); err != nil {
		return c, err
	}
	if c.Role = op.Role; c.Role != workload.Whole && c.Role != workload.Statement {
		return c, nil
	}
	c.ReadsBody = readsRows(op) || op.Within != nil && readsRows(op.Within)
	action, columns, err := s.actionOf(op)
	if err == nil {
		c.Session, err = s.sessionOf(op, action)
	}
	switch {
	case err != nil:
		return c, err
	case action.Name == "copy":
		c.Copy, err = compileCopy(action, columns, len(op.Holes))
		return c, err
	case action.Name == "transaction":
		return c, driver.Errorf(action.Offset, "a session takes the Calls of a 'transaction'; a driver that wraps this one must pass on Declare")
	case action.Kind != workload.String || len(action.Template) == 0:
		return c, driver.Errorf(action.Offset, "a statement must be SQL text; quote it if it begins with '{' or holds ': '")
	}
	if c.Statement, err = s.parse(action.Template, op.Holes, action.Name == "raw"); err != nil {
		return c, &driver.FieldError{Offset: action.Offset, Err: err}
	}
	return c, nil
}

// actionOf finds the field that says what an op does, and the columns of a copy.
func (s *Syntax) actionOf(op *workload.Op) (action, columns *workload.Field, _ error) {
	if err := driver.CheckDeclared(s.Declaration(), op); err != nil {
		return nil, nil, err
	}
	for i := range op.Fields {
		switch f := &op.Fields[i]; {
		case f.Name == sessionField:
		case f.Name == "columns":
			columns = f
		case action != nil:
			return nil, nil, driver.Errorf(f.Offset, "a %s op takes '%s' or '%s', not both", s.Adapter, action.Name, f.Name)
		default:
			action = f
		}
	}
	switch {
	case action == nil:
		return nil, nil, driver.Errorf(op.Offset, "a %s op needs one of stmt, transaction and copy", s.Adapter)
	case action.Name == "copy":
	case columns != nil:
		return nil, nil, driver.Errorf(columns.Offset, "'columns' goes only with 'copy'")
	case op.Batch > 0:
		return nil, nil, driver.Errorf(op.Offset, "'batch' goes only with 'copy'")
	}
	return action, columns, nil
}

// readsRows is narrower than the op's ReadsBody: rows can be counted without being kept.
func readsRows(op *workload.Op) bool {
	return len(op.Captures) > 0 || op.ReadsReply("body")
}
