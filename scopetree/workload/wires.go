package workload

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

// wires is what is known of the file's wires before any of it is compiled. It covers the whole file, and not one scope, so
// that a wire that is read out of its scope is an error, and never passes for text.
type wires struct {
	// anywhere has every wire's name, and names lists them. Rebound has those that something other than a param binds.
	anywhere, rebound map[string]bool
	names             []string
	// writable has the shared wires and the externs, and read the names that bindings, conditions and sweeps read.
	writable, read map[string]bool
	// externs has the type of each extern that some bindings declare. An outer wire of its name sets an extern, so a param can.
	externs map[string]string
	// unsure says that some bindings do not parse, so that any name may be a wire.
	// Surveying says that the names are still being gathered.
	unsure, surveying bool
	outlines          map[string]outline.Outline
	// spellings counts the names that have been compared for hints.
	spellings int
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
	return w.unsure || w.surveying || w.anywhere[name] || w.anywhere[owner]
}

// nearWire ends a message with the wire that a name may be a misspelling of, if there is one.
func (w *wires) nearWire(name string) string {
	const most = 500_000 // Many braces in a file of many wires would take quadratic time.
	if w.spellings += len(w.names); w.spellings > most {
		return ""
	}
	return nearest(name, w.names)
}

// survey finds the wires, and the secrets among their values. It leaves the faults that it meets to the reading that follows.
func (l *loader) survey(root *yaml.Node) {
	defer func(fault error, offset int) { l.fault, l.faultOffset = fault, offset }(l.fault, l.faultOffset)
	l.wires = wires{
		anywhere: map[string]bool{"cycle": true}, rebound: map[string]bool{}, writable: map[string]bool{}, read: map[string]bool{},
		externs: map[string]string{}, outlines: map[string]outline.Outline{},
	}
	l.surveying = true
	walk(root, l.surveyMember)
	l.surveying = false
	for _, e := range l.members(l.members(root, "a workload").get("params"), "'params'") {
		l.anywhere[e.name] = true
	}
	for name := range l.Overrides {
		l.anywhere[name] = identifier.MatchString(name)
	}
	for _, name := range slices.Concat(l.Wires, sortedKeys(l.rebound)) {
		l.anywhere[name] = true
	}
	l.names = slices.DeleteFunc(sortedKeys(l.anywhere), func(name string) bool { return !l.anywhere[name] })
}

func (l *loader) surveyMember(key, value *yaml.Node) {
	note := func(o outline.Outline) {
		for _, wire := range o.Declares {
			l.rebound[wire.Name], l.writable[wire.Name] = true, l.writable[wire.Name] || wire.Shared || wire.Extern != ""
			if wire.Extern != "" {
				l.externs[wire.Name] = wire.Extern
			}
			l.noteSecrets(wire.Name, wire.Text)
		}
		for _, name := range o.Reads {
			l.read[name] = true
		}
	}
	switch key.Value {
	case "bindings":
		o := l.outlineOf(l.bindings(value).Value)
		l.unsure = l.unsure || !o.Parsed
		note(o)
	case "result", "capture", "set":
		if !is(value, yaml.MappingNode) {
			note(l.outlineOf(value.Value))
			return
		}
		for _, e := range l.members(value, "") {
			l.rebound[e.name], l.read[e.value.Value] = true, l.read[e.value.Value] || key.Value == "set"
		}
	case "if", "delay", "verify", "do_while", "do_until":
		note(outline.OfCondition(l.condition(value).Value))
	case "counter":
		l.rebound[value.Value] = true
	case "for_each", "for":
		note(outline.OfSweep(l.clauses(value).Value))
	case "ops", "op":
		l.surveyBrackets(textField, value)
	default:
		l.surveyBrackets(key.Value, value)
	}
}

// surveyBrackets takes each [name] in a field that may be SQL for a wire, since an op that reads the name makes it one.
func (l *loader) surveyBrackets(field string, n *yaml.Node) {
	for _, text := range append([]*yaml.Node{n}, n.Content...) {
		if text != n && text.Kind == yaml.MappingNode && len(text.Content) == 2 { // It is "- name: text".
			text = text.Content[1]
		}
		if !strings.Contains(text.Value, "[") {
			continue
		}
		for _, f := range l.fieldsOf(sortedKeys(l.Declarations)) {
			if f.Name != field || f.SQL == nil {
				continue
			}
			for _, b := range brackets(f.SQL, text.Value) {
				l.anywhere[b.wire] = true
			}
		}
	}
}
