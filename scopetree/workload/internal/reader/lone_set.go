package reader

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var loneSet = regexp.MustCompile(`(?i)^\s*SET\s[^;]*;?\s*$`)

// checkLoneSets warns of a SET that would miss connections, so that the ops after it measured another setting.
func (r *reader) checkLoneSets(p *plan.Phase, concurrency plan.Text) {
	if len(p.Ops) > 1 && (p.Ordered || concurrency.Value == "" || concurrency.Value == "1") {
		return
	}
	for _, op := range p.Ops {
		declared := r.declarationOf(op.Adapter)
		if len(op.Fields) != 1 || !slices.ContainsFunc(declared.Fields, func(f plan.FieldDeclaration) bool { return f.Name == "session" }) {
			continue
		}
		var sql strings.Builder
		for _, part := range op.Fields[0].Template {
			sql.WriteString(part.Literal)
		}
		if loneSet.MatchString(sql.String()) {
			r.warnAt(op.Fields[0].Offset,
				"this SET reaches only the connection of the fiber that runs it, until the phase ends; put it in the 'session' of each op that needs it")
		}
	}
}
