package postgres

import (
	"fmt"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// plan is an op as one session runs it: statements, or a copy.
type plan struct {
	statements             []*statement
	transaction, readsBody bool
	maxBody                int64
	copy                   *copyPlan
}

func compile(op *workload.Op) (*plan, error) {
	if err := driver.CheckDeclared(postgres{}.Declare(), op); err != nil {
		return nil, err
	}
	var action, columns *workload.Field
	for i := range op.Fields {
		switch f := &op.Fields[i]; f.Name {
		case "stmt", "prepared", "raw", "transaction", "copy":
			if action != nil {
				return nil, driver.Errorf(f.Offset, "a postgres op takes '%s' or '%s', not both", action.Name, f.Name)
			}
			action = f
		case "columns":
			columns = f
		}
	}
	maxBody, err := driver.MaxBody(op)
	p := &plan{readsBody: readsRows(op), maxBody: maxBody}
	switch {
	case err != nil:
		return nil, err
	case action == nil:
		return nil, driver.Errorf(op.Offset, "a postgres op needs one of stmt, transaction and copy")
	case action.Name == "copy":
		p.copy, err = compileCopy(action, columns, len(op.Holes))
		return p, err
	case columns != nil:
		return nil, driver.Errorf(columns.Offset, "'columns' goes only with 'copy'")
	case op.Batch > 0:
		return nil, driver.Errorf(op.Offset, "'batch' goes only with 'copy'")
	}
	texts := []workload.Field{*action}
	if p.transaction = action.Name == "transaction"; p.transaction {
		if texts = action.Fields; action.Kind != workload.List || len(texts) == 0 {
			return nil, driver.Errorf(action.Offset, "'transaction' must be a list of statements")
		}
	}
	for _, f := range texts {
		if f.Kind != workload.String || len(f.Template) == 0 {
			return nil, driver.Errorf(f.Offset, "a statement must be SQL text; quote it if it begins with '{' or holds ': '")
		}
		st, err := parse(f.Template, op.Holes, action.Name == "raw")
		if err != nil {
			return nil, &driver.FieldError{Offset: f.Offset, Err: err}
		}
		p.statements = append(p.statements, st)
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
	var lines []string
	for _, st := range p.statements {
		var b binding
		if err := b.bind(st, args); err != nil {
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
		lines = append(lines, line)
	}
	if p.transaction {
		return "BEGIN\n" + strings.Join(lines, "\n") + "\nCOMMIT", nil
	}
	return lines[0], nil
}
