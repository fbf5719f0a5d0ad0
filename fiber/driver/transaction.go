package driver

import (
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// checkControl refuses SQL that would begin or end a transaction behind pdrun's back. Ops run on any fiber and are retried
// one by one, so separate ops cannot make up a transaction.
func checkControl(dialect *sqllex.Dialect, op *workload.Op) error {
	for _, f := range op.Fields {
		var sql strings.Builder
		for _, s := range f.Template {
			if sql.WriteString(s.Literal); s.Hole >= 0 {
				sql.WriteString(sqllex.Hole)
			}
		}
		switch c := dialect.Control(sql.String()); {
		case op.Role == workload.Statement && c.Bound != "":
			return Errorf(f.Offset, "%s cannot stand within 'transaction:', which begins and commits by itself; "+
				"'isolation' sets its level, and a 'verify' that fails rolls it back", c.Bound)
		case op.Role == workload.Whole && c.Stray != "":
			return Errorf(f.Offset, "%s needs other ops on the same connection, but each op runs and is retried by itself; "+
				"list the statements under 'transaction:' in one op", c.Stray)
		}
	}
	return nil
}

// checkTransactions vets an op of a driver that declares a field of steps.
func checkTransactions(declared workload.Declaration, op *workload.Op) error {
	for _, list := range declared.Fields {
		if !list.Steps {
			continue
		}
		if f, ok := Field(op, list.Name); ok && op.Transaction == nil {
			return Errorf(f.Offset, "'%s' has steps, but the workload was loaded without driver.Declarations", f.Name)
		}
		for _, call := range op.Calls() {
			if list.SQL == nil || call.Batch > 0 {
				break
			}
			if err := checkControl(list.SQL, call); err != nil {
				return err
			}
		}
	}
	return nil
}
