package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/stanza/outline"
)

// bracket is [column] or [column as wire], at text[from:to].
type bracket struct {
	column, wire string
	from, to     int
}

var (
	bracketed = regexp.MustCompile(`^\[\s*([A-Za-z_]\w*)(?:\s+(?i:as)\s+([A-Za-z_]\w*))?\s*\]`)
	// opaque is SQL in which a bracket is only text: a string, a quoted name or a comment.
	opaque    = regexp.MustCompile(`(?s)^(?:[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/)`)
	dollarTag = regexp.MustCompile(`^\$(?:[A-Za-z_]\w*)?\$`)
)

// brackets finds those of a statement that may be captures. Subscripts and arrays are not.
func brackets(text string) []bracket {
	if !strings.Contains(text, "[") {
		return nil
	}
	var found []bracket
	depth, unclosed := 0, map[string]bool{}
	for i := 0; i < len(text); i++ {
		c, joined := text[i], i > 0 && isSubscripted(text[i-1])
		switch {
		case c == '[':
			before := strings.TrimRight(text[:i], " \t\n")
			m := bracketed.FindStringSubmatch(text[i:])
			if m != nil && depth == 0 && !joined && !strings.EqualFold(before[max(len(before)-len("array"), 0):], "array") {
				found = append(found, bracket{m[1], cmp.Or(m[2], m[1]), i, i + len(m[0])})
			}
			depth++
		case c == ']':
			depth = max(depth-1, 0)
		case c == '$' && !joined:
			if tag := dollarTag.FindString(text[i:]); tag != "" {
				body, _, _ := strings.Cut(text[i+len(tag):], tag)
				i += len(body) + 2*len(tag) - 1
			}
		case strings.IndexByte(`'"-/`, c) >= 0 || c|0x20 == 'e' && !joined:
			// An opening that nothing closes is looked at once, or many of them would take quadratic time.
			if opening := text[i:min(i+2, len(text))]; !unclosed[opening] {
				size := len(opaque.FindString(text[i:]))
				i, unclosed[opening] = i+max(size-1, 0), size == 0
			}
		}
	}
	return found
}

func isSubscripted(before byte) bool {
	return before == ']' || before == ')' || before == '"' || before == '_' || before >= '0' && before <= '9' ||
		before|0x20 >= 'a' && before|0x20 <= 'z' || before >= 0x80
}

// captureBrackets turns each [name] in a phase's statements into a capture, if the name is read and a reply may write it.
// Sweeps are the variables of the phase's own sweep.
func (l *loader) captureBrackets(p *Phase, sweeps []string) {
	if !slices.ContainsFunc(p.Ops, func(op *Op) bool { return statementOf(op) != nil }) {
		return
	}
	read, fixed := map[string]bool{}, map[string]bool{"cycle": true, "body": true, "count": true, "ok": true}
	for _, name := range slices.Concat(l.outerReads, l.readsOf(p)) {
		read[name] = true
	}
	for _, name := range slices.Concat(l.outerWires, sweeps, l.outlineOf(p.bindings.Value).Names()) {
		fixed[name] = true
	}
	for _, op := range p.Ops {
		if stmt := statementOf(op); stmt != nil {
			own := l.outlineOf(op.bindings.Value).Names()
			op.Captures = append(op.Captures, takeBrackets(stmt, func(wire string) bool {
				if l.writable[wire] { // A later phase may read it.
					return true
				}
				return read[wire] && !fixed[wire] && !slices.Contains(own, wire)
			})...)
		}
	}
}

// statementOf gives the op's field stmt, if that has a bracket.
func statementOf(op *Op) *Field {
	for i, f := range op.Fields {
		if f.Name == "stmt" && slices.ContainsFunc(f.Template, func(s Segment) bool { return strings.Contains(s.Literal, "[") }) {
			return &op.Fields[i]
		}
	}
	return nil
}

func (l *loader) readsOf(p *Phase) []string {
	names := slices.Clone(l.outlineOf(p.bindings.Value).Reads)
	for _, op := range p.Ops {
		names = append(append(names, l.outlineOf(op.bindings.Value).Reads...), l.outlineOf(op.Result.Value).Reads...)
		for _, expr := range append([]Text{op.condition, op.delay, op.Verify}, op.Holes...) {
			names = append(names, outline.OfCondition(expr.Value).Reads...)
		}
	}
	return names
}

// takeBrackets replaces each bracket that is a capture with its column.
func takeBrackets(f *Field, isCapture func(wire string) bool) []Capture {
	var text strings.Builder
	for _, s := range f.Template {
		if s.Hole >= 0 || s.escaped {
			text.WriteByte(')') // A bracket after it is a subscript.
		} else {
			text.WriteString(s.Literal)
		}
	}
	var captures []Capture
	found, start := brackets(text.String()), 0
	for i, s := range f.Template {
		if s.Hole >= 0 || s.escaped {
			start++
			continue
		}
		var kept strings.Builder
		at := 0
		for ; len(found) > 0 && found[0].from < start+len(s.Literal); found = found[1:] {
			if b := found[0]; isCapture(b.wire) {
				captures = append(captures, Capture{Wire: b.wire, Path: []string{b.column}, Offset: f.Offset})
				kept.WriteString(s.Literal[at:b.from-start] + b.column)
				at = b.to - start
			}
		}
		f.Template[i].Literal, start = kept.String()+s.Literal[at:], start+len(s.Literal)
	}
	return captures
}

// noteOuterWires finds what the scopes that may lie around a phase declare and read.
func (l *loader) noteOuterWires() {
	l.outerWires = sortedKeys(l.w.params)
	note := func(bindings Text) {
		l.outerWires = append(l.outerWires, l.outlineOf(bindings.Value).Names()...)
		l.outerReads = append(l.outerReads, l.outlineOf(bindings.Value).Reads...)
	}
	note(l.w.Root.bindings)
	for _, e := range l.scenarios {
		walk(e.value, func(key, value *yaml.Node) {
			switch key.Value {
			case "bindings":
				note(l.bindings(value))
			case "set":
				walk(value, func(name, _ *yaml.Node) { l.outerWires = append(l.outerWires, name.Value) })
			case "for_each", "for":
				l.outerWires = append(l.outerWires, clauseNames(l.clauses(value).Value)...)
			case "counter":
				l.outerWires = append(l.outerWires, value.Value)
			}
		})
	}
}
