package reader

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// bracket is [column] or [column as wire], at text[from:to].
type bracket struct {
	column, wire string
	from, to     int
}

var bracketed = regexp.MustCompile(`^\[\s*([A-Za-z_]\w*)(?:\s+(?i:as)\s+([A-Za-z_]\w*))?\s*\]`)

// maxUnclosed is how many quotes that nothing closes are read as plain text, as the one in "it's" is. Each costs a scan to
// the end, so without a limit the time would be quadratic.
const maxUnclosed = 4

// brackets finds those of a statement that may be captures. Subscripts and arrays are not.
func brackets(dialect *sqllex.Dialect, text string) (found []bracket) {
	// Previous is the token before this one, and afterArray says that the last one that is not blank is the word ARRAY.
	var previous sqllex.Token
	depth, unclosed, afterArray := 0, 0, false
	for at := 0; at < len(text) && unclosed <= maxUnclosed; at += len(previous.Text) {
		t, err := dialect.Scan(text[at:])
		switch {
		case err != nil:
			unclosed++
		case t.Text == "[":
			subscript := previous.Kind == sqllex.Word || previous.Kind == sqllex.Name || previous.Kind == sqllex.Placeholder ||
				previous.Text == "]" || previous.Text == ")"
			if m := bracketed.FindStringSubmatch(text[at:]); m != nil && depth == 0 && !subscript && !afterArray {
				found = append(found, bracket{m[1], cmp.Or(m[2], m[1]), at, at + len(m[0])})
			}
			depth++
		case t.Text == "]":
			depth = max(depth-1, 0)
		}
		if previous = t; t.Kind != sqllex.Blank && t.Kind != sqllex.Comment {
			afterArray = strings.EqualFold(t.Text, "array")
		}
	}
	return found
}

// captureBrackets turns each [name] in a phase's statements into a capture, if the name is read and a reply may write it.
// Sweeps are the variables of the phase's own sweep.
func (r *reader) captureBrackets(p *plan.Phase, sweeps []string) {
	ops := withStatements(p.Ops)
	if !slices.ContainsFunc(ops, func(op *plan.Op) bool { return r.statementOf(op) != nil }) {
		return
	}
	read, fixed := map[string]bool{}, map[string]bool{"cycle": true, "body": true, "count": true, "ok": true}
	for _, name := range slices.Concat(r.outerReads, r.readsOf(p)) {
		read[name] = true
	}
	for _, name := range slices.Concat(r.outerWires, sweeps, r.outlineOf(p.Bindings.Value).Names()) {
		fixed[name] = true
	}
	for _, op := range ops {
		if stmt := r.statementOf(op); stmt != nil {
			own := r.outlineOf(cmp.Or(op.Within, op).Bindings.Value).Names()
			op.Captures = append(op.Captures, takeBrackets(r.dialectOf(op, stmt.Name), stmt, func(wire string) bool {
				if r.writable[wire] { // A later phase may read it.
					return true
				}
				return read[wire] && !fixed[wire] && !slices.Contains(own, wire)
			})...)
		}
	}
}

// statementOf gives the op's field of SQL that has a bracket, if there is one.
func (r *reader) statementOf(op *plan.Op) *plan.Field {
	for i, f := range op.Fields {
		if r.dialectOf(op, f.Name) != nil && slices.ContainsFunc(f.Template, func(s plan.Segment) bool { return strings.Contains(s.Literal, "[") }) {
			return &op.Fields[i]
		}
	}
	return nil
}

func (r *reader) dialectOf(op *plan.Op, field string) *sqllex.Dialect {
	return r.declarationOf(op.Adapter).Field(field).SQL
}

func (r *reader) readsOf(p *plan.Phase) []string {
	names := slices.Clone(r.outlineOf(p.Bindings.Value).Reads)
	for _, op := range p.Ops {
		names = append(append(names, r.outlineOf(op.Bindings.Value).Reads...), r.outlineOf(op.Result.Value).Reads...)
		for _, expr := range slices.Concat([]plan.Text{op.Condition, op.Delay, op.Verify, op.Poll.Until}, op.Holes, op.Readings()) {
			names = append(names, outline.OfCondition(expr.Value).Reads...)
		}
		for _, o := range stepOutlines(op) {
			names = append(names, o.Reads...)
		}
	}
	return names
}

// takeBrackets replaces each bracket that is a capture with its column.
func takeBrackets(dialect *sqllex.Dialect, f *plan.Field, isCapture func(wire string) bool) []plan.Capture {
	var text strings.Builder
	for _, s := range f.Template {
		if s.Hole >= 0 || s.Escaped {
			text.WriteByte(')') // A bracket after it is a subscript.
		} else {
			text.WriteString(s.Literal)
		}
	}
	var captures []plan.Capture
	found, start := brackets(dialect, text.String()), 0
	for i, s := range f.Template {
		if s.Hole >= 0 || s.Escaped {
			start++
			continue
		}
		var kept strings.Builder
		at := 0
		for ; len(found) > 0 && found[0].from < start+len(s.Literal); found = found[1:] {
			if b := found[0]; isCapture(b.wire) {
				captures = append(captures, plan.Capture{Wire: b.wire, Path: []string{b.column}, Offset: f.Offset})
				kept.WriteString(s.Literal[at:b.from-start] + b.column)
				at = b.to - start
			}
		}
		f.Template[i].Literal, start = kept.String()+s.Literal[at:], start+len(s.Literal)
	}
	return captures
}

// noteOuterWires finds what the scopes that may lie around a phase declare and read.
func (r *reader) noteOuterWires() {
	r.outerWires = sortedKeys(r.plan.Params)
	note := func(bindings plan.Text) {
		r.outerWires = append(r.outerWires, r.outlineOf(bindings.Value).Names()...)
		r.outerReads = append(r.outerReads, r.outlineOf(bindings.Value).Reads...)
	}
	note(r.plan.Root.Bindings)
	for _, e := range r.scenarios {
		walk(e.value, func(key, value *yaml.Node) {
			switch key.Value {
			case "bindings":
				note(r.bindings(value))
			case "set":
				walk(value, func(name, _ *yaml.Node) { r.outerWires = append(r.outerWires, name.Value) })
			case "for_each", "for":
				r.outerWires = append(r.outerWires, clauseNames(r.clauses(value).Value)...)
			case "counter":
				r.outerWires = append(r.outerWires, value.Value)
			}
		})
	}
}
