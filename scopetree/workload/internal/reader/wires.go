package reader

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

// wires is what is known of the file's wires before any of it is compiled. It covers the whole file, and not one scope, so
// that a wire that is read out of its scope is an error, and never passes for text.
type wires struct {
	// known has the name of every wire, and names lists them for hints.
	known map[string]bool
	names []string
	// rebound has the names that something other than a param binds, and writable the shared wires and the externs.
	rebound, writable map[string]bool
	// read has the names that bindings, conditions and sweeps read.
	read map[string]bool
	// externs has the type of each extern that some bindings declare. An outer wire of its name sets an extern, so a param can.
	externs map[string]string
	// unparsed says that some bindings do not parse, so that any name may be a wire.
	unparsed bool
	// gathering is set while the names are still being gathered.
	gathering bool
	// outlines caches those of statements, by their source.
	outlines map[string]outline.Outline
	// comparisons counts the names that have been compared for hints.
	comparisons int
}

func (w *wires) outlineOf(source string) outline.Outline {
	o, ok := w.outlines[source]
	if !ok {
		o = outline.OfStatements(source)
		w.outlines[source] = o
	}
	return o
}

// isWire also takes a field of a wire, such as a cursor's.
func (w *wires) isWire(name string) bool {
	owner, _, _ := strings.Cut(name, "__")
	return w.unparsed || w.gathering || w.known[name] || w.known[owner]
}

// nearWire ends a message with the wire that a name may be a misspelling of, if there is one.
func (w *wires) nearWire(name string) string {
	const most = 500_000 // Many braces in a file of many wires would take quadratic time.
	if w.comparisons += len(w.names); w.comparisons > most {
		return ""
	}
	return nearest(name, w.names)
}

// gatherWires finds the wires, and the secrets among their values. It leaves the faults that it meets to the reading that follows.
func (r *reader) gatherWires(root *yaml.Node) {
	defer func(fault error, offset int) { r.fault, r.faultOffset = fault, offset }(r.fault, r.faultOffset)
	r.wires = wires{
		known: map[string]bool{"cycle": true}, rebound: map[string]bool{}, writable: map[string]bool{}, read: map[string]bool{},
		externs: map[string]string{}, outlines: map[string]outline.Outline{},
	}
	r.gathering = true
	walk(withoutTables(root), r.gatherMember)
	r.gatherTables(r.members(root, "a workload").get("tables"))
	r.gathering = false
	for _, e := range r.members(r.members(root, "a workload").get("params"), "'params'") {
		r.known[e.name] = true
	}
	for name := range r.Overrides {
		r.known[name] = identifier.MatchString(name)
	}
	for _, name := range sortedKeys(r.rebound) {
		r.known[name] = true
	}
	r.plan.Targets = r.targets()
	for _, name := range r.plan.Targets {
		r.known[name] = true
	}
	r.names = slices.DeleteFunc(sortedKeys(r.known), func(name string) bool { return !r.known[name] })
}

func (r *reader) gatherMember(key, value *yaml.Node) {
	note := func(o outline.Outline) {
		for _, wire := range o.Declares {
			r.rebound[wire.Name], r.writable[wire.Name] = true, r.writable[wire.Name] || wire.Shared || wire.Extern != ""
			if wire.Extern != "" {
				r.externs[wire.Name] = wire.Extern
			}
			r.noteSecrets(wire.Name, wire.Text)
		}
		for _, name := range o.Reads {
			r.read[name] = true
		}
	}
	switch key.Value {
	case "bindings":
		o := r.outlineOf(r.bindings(value).Value)
		r.unparsed = r.unparsed || !o.Parsed
		note(o)
	case "result", "capture", "set":
		if key.Value == "result" && is(value, yaml.SequenceNode) {
			for _, piece := range value.Content {
				r.gatherMember(key, piece)
			}
			return
		}
		if !is(value, yaml.MappingNode) {
			note(r.outlineOf(value.Value))
			return
		}
		for _, e := range r.members(value, "") {
			r.rebound[e.name], r.read[e.value.Value] = true, r.read[e.value.Value] || key.Value == "set"
		}
	case "delay":
		expr, _ := splitDelay(r.condition(value))
		note(outline.OfCondition(expr.Value))
	case "if", "until", "verify", "do_while", "do_until", "when", "condition", "continue_if", "stop_when":
		note(outline.OfCondition(r.condition(value).Value))
	case "metrics", "relevancy":
		r.gatherGauges(value, note)
	case "counter":
		r.rebound[value.Value] = true
	case "for_each", "for":
		note(outline.OfSweep(r.clauses(value).Value))
	case "ops", "op", groupKey:
		r.gatherBrackets(textField, value)
	default:
		r.gatherBrackets(key.Value, value)
	}
}

// gatherBrackets takes each [name] in a field that may be SQL for a wire, since an op that reads the name makes it one.
func (r *reader) gatherBrackets(field string, n *yaml.Node) {
	for _, text := range append([]*yaml.Node{n}, n.Content...) {
		if text != n && text.Kind == yaml.MappingNode && len(text.Content) == 2 { // It is "- name: text".
			text = text.Content[1]
		}
		if !strings.Contains(text.Value, "[") {
			continue
		}
		for _, f := range r.fieldsOf(sortedKeys(r.Declarations)) {
			if f.Name != field || f.SQL == nil {
				continue
			}
			for _, b := range brackets(f.SQL, text.Value) {
				r.known[b.wire] = true
			}
		}
	}
}
