package postgres

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// plan is one call as a session makes it: a statement, a copy, or a command that begins or ends a transaction.
type plan struct {
	role      workload.Role
	statement *statement
	copy      *copyPlan
	control   string
	readsBody bool
	maxBody   int64
	// columns are those of its latest rows, kept so that their names are not made anew for each reply.
	columns []string
}

// actionOf finds the field that says what an op does, and the columns of a copy.
func actionOf(op *workload.Op) (action, columns *workload.Field, _ error) {
	if err := driver.CheckDeclared(postgres{}.Declare(), op); err != nil {
		return nil, nil, err
	}
	for i := range op.Fields {
		switch f := &op.Fields[i]; {
		case f.Name == "columns":
			columns = f
		case action != nil:
			return nil, nil, driver.Errorf(f.Offset, "a postgres op takes '%s' or '%s', not both", action.Name, f.Name)
		default:
			action = f
		}
	}
	switch {
	case action == nil:
		return nil, nil, driver.Errorf(op.Offset, "a postgres op needs one of stmt, transaction and copy")
	case action.Name == "copy":
	case columns != nil:
		return nil, nil, driver.Errorf(columns.Offset, "'columns' goes only with 'copy'")
	case op.Batch > 0:
		return nil, nil, driver.Errorf(op.Offset, "'batch' goes only with 'copy'")
	}
	return action, columns, nil
}

func compile(op *workload.Op) (*plan, error) {
	maxBody, err := driver.MaxBody(op)
	if err != nil {
		return nil, err
	}
	p := &plan{role: op.Role, maxBody: maxBody}
	if op.Role != workload.Whole && op.Role != workload.Statement {
		p.control = controlSQL(op)
		return p, nil
	}
	p.readsBody = readsRows(op) || op.Within != nil && readsRows(op.Within)
	action, columns, err := actionOf(op)
	switch {
	case err != nil:
		return nil, err
	case action.Name == "copy":
		p.copy, err = compileCopy(action, columns, len(op.Holes))
		return p, err
	case action.Name == "transaction":
		return nil, driver.Errorf(action.Offset, "a session takes the Calls of a 'transaction'; a driver that wraps this one must pass on Declare")
	case action.Kind != workload.String || len(action.Template) == 0:
		return nil, driver.Errorf(action.Offset, "a statement must be SQL text; quote it if it begins with '{' or holds ': '")
	}
	if p.statement, err = parse(action.Template, op.Holes, action.Name == "raw"); err != nil {
		return nil, &driver.FieldError{Offset: action.Offset, Err: err}
	}
	return p, nil
}

// readsRows is narrower than the op's ReadsBody: rows can be counted without being kept.
func readsRows(op *workload.Op) bool {
	return len(op.Captures) > 0 || op.ReadsReply("body")
}

func (p *plan) describe(args []kernel.Value) (string, error) {
	if p.copy != nil {
		return p.copy.describe(args)
	}
	if p.statement == nil {
		return p.control, nil
	}
	var b binding
	if err := b.bind(p.statement, args); err != nil {
		return "", err
	}
	line, separator := strings.TrimSpace(string(b.sql())), " -- "
	for i, v := range b.values {
		text := "NULL"
		if v != nil {
			text = "'" + strings.ReplaceAll(string(v), "'", "''") + "'"
		}
		line, separator = fmt.Sprintf("%s%s$%d = %s", line, separator, i+1, text), ", "
	}
	return line, nil
}
