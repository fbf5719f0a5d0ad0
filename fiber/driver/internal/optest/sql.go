package optest

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var hole = regexp.MustCompile(`\{[a-d]!?\}`)

// Text makes a field in which {a} to {d} are the first four holes.
func Text(name, s string) workload.Field {
	f, at := workload.Field{Name: name}, 0
	for _, m := range append(hole.FindAllStringIndex(s, -1), []int{len(s), 0}) {
		if m[0] > at {
			f.Template = append(f.Template, workload.Segment{Literal: s[at:m[0]], Hole: -1})
		}
		if at = m[1]; at > 0 {
			f.Template = append(f.Template, workload.Segment{Hole: int(s[m[0]+1] - 'a'), Raw: s[at-2] == '!'})
		}
	}
	return f
}

// NewOp makes an op that has the holes of [Text], and reads its reply.
func NewOp(fields ...workload.Field) *workload.Op {
	holes := []workload.Text{{Value: "a"}, {Value: "b"}, {Value: "c"}, {Value: "d"}}
	return &workload.Op{Fields: fields, Holes: holes, Captures: []plan.Capture{{Wire: "x"}}}
}

// SQL makes an op of one field.
func SQL(field, sql string) *workload.Op { return NewOp(Text(field, sql)) }

// Transaction gives its calls, which take the place of one op in a session: begin, commit, rollback and the statements.
func Transaction(sqls ...string) []*workload.Op {
	op := &workload.Op{Transaction: &plan.Transaction{}}
	for _, sql := range sqls {
		s := SQL("stmt", sql)
		s.Role, s.Within = workload.Statement, op
		op.Transaction.Steps = append(op.Transaction.Steps, &plan.Step{Statement: s})
	}
	return op.Calls()
}

// Values converts Go values.
func Values(t testing.TB, xs ...any) (args []kernel.Value) {
	t.Helper()
	for _, x := range xs {
		v, err := kernel.ValueOf(x)
		require.NoError(t, err)
		args = append(args, v)
	}
	return args
}
