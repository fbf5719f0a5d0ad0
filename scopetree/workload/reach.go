package workload

import (
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

// reach records where names are read, so that one that nothing reads does not pass in silence.
type reach struct {
	// taken has the overrides that gave a phase a value, beaten those that lost to the file's own, and pasted the params
	// that were filled in as the file was read.
	taken, beaten, pasted map[use]bool
	// builtNames match the names that are put together during the run.
	builtNames []string
	mentions   map[*Node]map[string]bool
}

type use struct{ phase, name string }

func newReach() reach {
	return reach{taken: map[use]bool{}, beaten: map[use]bool{}, pasted: map[use]bool{}, mentions: map[*Node]map[string]bool{}}
}

func (r *reach) mayBeBuilt(name string) bool {
	return slices.ContainsFunc(r.builtNames, func(glob string) bool { return globMatches(glob, name) })
}

// reads reports whether the Polydat in or beneath a node may read an outer wire.
func (r *reach) reads(n *Node, name string) bool {
	return r.mentioned(n, name) || !slices.Contains(n.binds(), name) && r.readBeneath(n, name)
}

func (r *reach) readBeneath(n *Node, name string) bool {
	return slices.ContainsFunc(n.Children, func(child *Node) bool { return r.reads(child, name) })
}

func (r *reach) mentioned(n *Node, name string) bool {
	if r.mentions[n] == nil {
		r.mentions[n] = map[string]bool{}
		for _, o := range n.outlines() {
			for _, read := range o.Reads {
				owner, _, _ := strings.Cut(read, "__") // A field, such as a cursor's, is a read of its wire.
				r.mentions[n][read], r.mentions[n][owner] = true, true
			}
			for _, wire := range o.Declares {
				r.mentions[n][wire.Name] = r.mentions[n][wire.Name] || wire.Extern != ""
			}
		}
	}
	return r.mentions[n][name] || r.mayBeBuilt(name)
}

// outlines covers the node's own Polydat.
func (n *Node) outlines() []outline.Outline {
	statements, expressions := []Text{n.bindings}, []Text{}
	for _, b := range n.set {
		expressions = append(expressions, b.expr)
	}
	if n.Loop != nil {
		expressions = append(expressions, n.Loop.condition)
	}
	if p := n.Phase; p != nil {
		statements, expressions = append(statements, p.bindings), append(expressions, p.holes...)
		for _, op := range p.Ops {
			statements = append(statements, op.bindings, op.Result)
			expressions = append(append(expressions, op.condition, op.delay, op.Verify), op.Holes...)
		}
	}
	outlines := []outline.Outline{outline.OfSweep(n.ForEach.Value)}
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

// binds names the wires that a sweep, a loop or a 'set' gives the nodes beneath it.
func (n *Node) binds() []string {
	names := clauseNames(n.ForEach.Value)
	for _, b := range n.set {
		names = append(names, b.name)
	}
	if n.Loop != nil {
		names = append(names, n.Loop.Counter)
	}
	return names
}

func (n *Node) visit(f func(*Node)) {
	f(n)
	for _, child := range n.Children {
		child.visit(f)
	}
}

// checkSweepsRead warns of a variable that only labels the steps of its sweep, all of which then do the same.
func (l *loader) checkSweepsRead() {
	l.w.Root.visit(func(n *Node) {
		for _, name := range clauseNames(n.ForEach.Value) {
			switch {
			case strings.HasPrefix(name, "_") || !runs(n) || l.readBeneath(n, name):
			case slices.Contains(append(timeKeys(), "cycles", "concurrency", "rate"), name):
				l.warnAt(n.ForEach.Offset, `nothing reads the sweep's '%s', so it sets nothing: give the phase '%[1]s: "{%[1]s}"'`, name)
			case !l.mentioned(n, name):
				l.warnAt(n.ForEach.Offset, `nothing reads the sweep's '%s': use it as "{%[1]s}", or call it _%[1]s if it only repeats`, name)
			}
		}
	})
}
