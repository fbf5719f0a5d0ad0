package reader

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// tieToSets keeps a stanza on one fiber if an op of it is a SET, which would otherwise miss the connections of the ops after it.
func (r *reader) tieToSets(p *plan.Phase) {
	at := slices.IndexFunc(p.Ops, r.leavesSetting)
	if at < 0 {
		return
	}
	set, users := p.Ops[at], p.Ops[at+1:]
	if len(p.Cycles.Template) > 0 || len(p.Duration.Template) > 0 {
		users = p.Ops // Those before it follow it in the next stanza.
	}
	if slices.ContainsFunc(p.Ops, func(op *plan.Op) bool { return op.Adapter == set.Adapter && hasSession(op) }) {
		r.failAt(set.Fields[0].Offset, "this setting cannot reach an op that has 'session', which has a connection of its own; put it in the 'session' of each op that needs it")
	}
	p.Tied = slices.ContainsFunc(users, func(op *plan.Op) bool { return op.Adapter == set.Adapter && !r.leavesSetting(op) })
	if !p.Tied {
		r.unusedSets = append(r.unusedSets, set)
	}
}

// checkUnusedSets refuses a SET that can be meant only for another phase, which would measure without it.
func (r *reader) checkUnusedSets(phases int) {
	if phases > 1 && len(r.unusedSets) > 0 {
		r.failAt(r.unusedSets[0].Fields[0].Offset,
			"this setting reaches no op, since a connection ends with its phase; make it the first op of each phase that needs it")
	}
}

func hasSession(op *plan.Op) bool {
	return slices.ContainsFunc(op.Fields, func(f plan.Field) bool { return f.Name == "session" })
}

func (r *reader) leavesSetting(op *plan.Op) bool {
	declared := r.declarationOf(op.Adapter)
	// Only an adapter with transactions gives each fiber a connection.
	steps := slices.IndexFunc(declared.Fields, func(f plan.FieldDeclaration) bool { return f.Steps && f.SQL != nil })
	if steps < 0 || len(op.Fields) != 1 || !declared.Field(op.Fields[0].Name).Alone {
		return false
	}
	var sql strings.Builder
	for _, part := range op.Fields[0].Template {
		sql.WriteString(part.Literal)
	}
	return declared.Fields[steps].SQL.LeavesSetting(sql.String())
}
