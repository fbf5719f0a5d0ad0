package mysql

import (
	"regexp"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

var typeName = regexp.MustCompile(`(?i)\b(?:date|time|timestamp)\s*$`)

func syntax() *sqlop.Syntax {
	return &sqlop.Syntax{Adapter: "mysql", Dialect: sqllex.MySQL(), TypeName: typeName, Cast: castOf}
}

// castOf is the Cast of the [syntax]. Without a precision, a cast would drop the fraction of a second.
func castOf(typ, _ string) (before, after string, taken int) {
	return "CAST(", " AS " + map[string]string{"date": "DATE", "time": "TIME(6)", "timestamp": "DATETIME(6)"}[strings.ToLower(typ)] + ")", 0
}

// plan is one call as a session makes it.
type plan struct {
	sqlop.Call
	copy    *copyPlan
	control string
	// opened has the columns that a capture reaches into. MariaDB sends JSON as text, so only that shows which hold it.
	opened []string
}

// appendOpened appends the columns within which some captures read a member or an item.
func appendOpened(columns []string, op *workload.Op) []string {
	for _, c := range op.Captures {
		path, ofEachRow := c.Path, len(c.Path) > 0 && c.Path[0] == "*"
		if len(path) > 0 && (ofEachRow || strings.Trim(path[0], "0123456789") == "") {
			path = path[1:]
		}
		if len(path) > 1 || len(path) == 1 && (c.Member != "" || c.Fold != "" && !ofEachRow) {
			columns = append(columns, path[0])
		}
	}
	return columns
}

func compile(op *workload.Op) (*plan, error) {
	call, err := syntax().Compile(op)
	p := &plan{Call: call, opened: appendOpened(nil, op)}
	if op.Within != nil {
		p.opened = appendOpened(p.opened, op.Within)
	}
	switch {
	case err != nil:
		return nil, err
	case call.Copy != nil:
		p.copy = newCopyPlan(call.Copy)
	case call.Role == workload.Commit:
		p.control = "COMMIT"
	case call.Role == workload.Rollback:
		p.control = "ROLLBACK"
	case call.Role == workload.Begin:
		p.control = "BEGIN"
		if level := op.Within.Transaction.Isolation; level != "" {
			p.control = "SET TRANSACTION ISOLATION LEVEL " + level + "; BEGIN"
		}
	}
	return p, nil
}

func (p *plan) describe(args []kernel.Value) (string, error) {
	if p.copy != nil {
		return p.copy.describe(args)
	}
	if p.Statement == nil {
		return p.control, nil
	}
	var b binding
	if err := b.bind(p.Statement, args); err != nil {
		return "", err
	}
	sql, err := b.sql(p.Statement, args)
	return sqlop.Describe(sql, "?", b.texts()), err
}
