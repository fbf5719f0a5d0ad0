package reader

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// usage records where names are read, so that one that nothing reads does not pass in silence.
type usage struct {
	// applied has the overrides that gave a phase a value, outranked those that lost to the file's own, and pasted the
	// params that were filled into a setting.
	applied, outranked, pasted map[use]bool
	// builtNames match the names that are put together during the run.
	builtNames []string
	// mentions caches the names that each node's own Polydat reads.
	mentions map[*plan.Node]map[string]bool
}

type use struct{ phase, name string }

func newUsage() usage {
	return usage{applied: map[use]bool{}, outranked: map[use]bool{}, pasted: map[use]bool{}, mentions: map[*plan.Node]map[string]bool{}}
}

func (u *usage) mayBeBuilt(name string) bool {
	return slices.ContainsFunc(u.builtNames, func(glob string) bool { return globMatches(glob, name) })
}

// reads reports whether the Polydat in or beneath a node may read an outer wire.
func (u *usage) reads(n *plan.Node, name string) bool {
	return u.mentioned(n, name) || !slices.Contains(boundBy(n), name) && u.readBeneath(n, name)
}

func (u *usage) readBeneath(n *plan.Node, name string) bool {
	return slices.ContainsFunc(n.Children, func(child *plan.Node) bool { return u.reads(child, name) })
}

func (u *usage) mentioned(n *plan.Node, name string) bool {
	if u.mentions[n] == nil {
		u.mentions[n] = map[string]bool{}
		for _, o := range outlinesOf(n) {
			for _, read := range o.Reads {
				owner, _, _ := strings.Cut(read, "__") // A field, such as a cursor's, is a read of its wire.
				u.mentions[n][read], u.mentions[n][owner] = true, true
			}
			for _, wire := range o.Declares {
				u.mentions[n][wire.Name] = u.mentions[n][wire.Name] || wire.Extern != ""
			}
		}
	}
	return u.mentions[n][name] || u.mayBeBuilt(name)
}

// outlinesOf covers a node's own Polydat.
func outlinesOf(n *plan.Node) []outline.Outline {
	statements, expressions := []plan.Text{n.Bindings}, []plan.Text{}
	for _, b := range n.Set {
		expressions = append(expressions, b.Expr)
	}
	if n.Loop != nil {
		expressions = append(expressions, n.Loop.Condition)
	}
	expressions = append(expressions, n.ContinueIf.When)
	for _, rule := range n.StopRules {
		expressions = append(expressions, rule.When)
	}
	for _, t := range n.Tables {
		statements, expressions = append(statements, t.Bindings), append(expressions, t.Rows)
		for _, c := range t.Columns {
			expressions = append(expressions, c.Expr)
		}
	}
	outlines := []outline.Outline{outline.OfSweep(n.ForEach.Value)}
	if p := n.Phase; p != nil {
		statements, expressions = append(statements, p.Bindings), append(expressions, p.Holes...)
		for _, rule := range p.StopRules {
			expressions = append(expressions, rule.When)
		}
		expressions = append(expressions, p.Readings()...)
		for _, op := range p.Ops {
			expressions = append(expressions, op.Readings()...)
			statements, outlines = append(statements, op.Bindings, op.Result), append(outlines, stepOutlines(op)...)
			expressions = append(append(expressions, op.Condition, op.Delay, op.Verify, op.Poll.Until), op.Holes...)
		}
	}
	for _, t := range statements {
		outlines = append(outlines, outline.OfStatements(t.Value))
	}
	for _, t := range expressions {
		if t.Value != "" {
			outlines = append(outlines, outline.OfCondition(t.Value))
		}
	}
	return outlines
}

// boundBy names the wires that a sweep, a loop or a 'set' gives the nodes beneath it.
func boundBy(n *plan.Node) []string {
	names := clauseNames(n.ForEach.Value)
	for _, b := range n.Set {
		names = append(names, b.Name)
	}
	if n.Loop != nil {
		names = append(names, n.Loop.Counter)
	}
	return names
}

// checkSweepsRead warns of a variable that only labels the steps of its sweep, all of which then do the same.
func (r *reader) checkSweepsRead() {
	for _, n := range r.plan.Root.All() {
		for _, c := range n.Set {
			isOverride := c.Expr.Offset == n.Offset // addPhase made it, and the file has no such 'set'.
			if !isOverride && r.isSetting(c.Name) && runs(n) && !r.readBeneath(n, c.Name) {
				r.warnAt(c.Expr.Offset, "nothing reads '%s', and 'set' changes no setting: give it to the phase", c.Name)
			}
		}
		for _, name := range clauseNames(n.ForEach.Value) {
			switch {
			case strings.HasPrefix(name, "_") || !runs(n) || r.readBeneath(n, name):
			case slices.Contains(append(timeKeys(), "cycles", "concurrency", "rate"), name):
				r.warnAt(n.ForEach.Offset, `nothing reads the sweep's '%s', so it sets nothing: give the phase '%[1]s: "{%[1]s}"'`, name)
			case !r.mentioned(n, name):
				r.warnAt(n.ForEach.Offset, `nothing reads the sweep's '%s': use it as "{%[1]s}", or call it _%[1]s if it only repeats`, name)
			}
		}
	}
}
