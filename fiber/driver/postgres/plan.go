package postgres

import (
	"github.com/pdrun/pdrun/fiber/driver/internal/sqlop"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

func syntax() *sqlop.Syntax {
	return &sqlop.Syntax{Adapter: "postgres", Dialect: sqllex.Postgres(), TypeName: typeName, Cast: castOf, Sessions: true}
}

// plan is one call as a session makes it.
type plan struct {
	sqlop.Call
	copy    *copyPlan
	control string
	// columns are those of its latest rows, kept so that their names are not made anew for each reply.
	columns []string
}

func compile(op *workload.Op) (*plan, error) {
	call, err := syntax().Compile(op)
	p := &plan{Call: call}
	switch {
	case err != nil:
		return nil, err
	case call.Copy != nil:
		p.copy = newCopyPlan(call.Copy)
	case call.Statement == nil:
		p.control = controlSQL(op)
	}
	return p, nil
}

func (p *plan) describe(args []kernel.Value) (string, error) {
	text, err := p.describeAction(args)
	if err != nil || p.Session == nil {
		return text, err
	}
	session, err := p.Session.AppendSQL(nil, args)
	return sqlop.Describe(string(session), "$", nil) + " -- session\n" + text, err
}

func (p *plan) describeAction(args []kernel.Value) (string, error) {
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
	return sqlop.Describe(string(b.sql()), "$", b.values), nil
}
