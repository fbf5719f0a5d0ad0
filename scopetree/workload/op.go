package workload

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	defaultBatch = 1000
	maxBatch     = 1_000_000
)

// engineKeys are the keys of an op that are not for its driver.
func engineKeys() []string {
	return []string{
		"name", "description", "tags", "bindings", "params", "ratio", "adapter", "driver",
		"if", "delay", "verify", "result", "capture", "errors", "tries",
	}
}

// isUnsupported spots the keys that mean something in nmbrs, and so must not pass for a driver's fields.
func isUnsupported(key string) bool {
	return strings.HasPrefix(key, "result-") || slices.Contains([]string{
		"readout", "metrics", "abstract", "memo", "gutter", "evaluations", "relevancy", "poll", "measure", "daemon", "while",
	}, key)
}

func (l *loader) op(s opSource, phase layers, defaultPolicy string) (op *Op, ratio int) {
	var engine, fields, loose entries
	for _, e := range s.keys {
		switch {
		case isUnsupported(e.name):
			l.fail(e.key, "the key '%s' is not supported in an op", e.name)
		case e.name == "name" && strings.Contains(e.value.Value, "{"):
			fields = append(fields, e)
		case slices.Contains(engineKeys(), e.name):
			engine = append(engine, e)
		case e.name == "op" && is(e.value, yaml.MappingNode):
			fields = append(fields, l.members(e.value, "an op")...)
		case e.name == "op":
			fields = append(fields, entry{textField, e.key, e.value})
		default:
			fields, loose = append(fields, e), append(loose, e)
		}
	}
	params := l.opParams(engine.get("params"))
	ls := phase.under(engine, params, s.params)
	op = &Op{
		Name: s.name, Offset: s.offset, secrets: l.w.secrets, Adapter: cmp.Or(l.value(ls, "adapter", "driver").Value, defaultAdapter),
		bindings:  joined(s.bindings, l.bindings(engine.get("bindings"))),
		condition: l.condition(engine.get("if")), delay: l.condition(engine.get("delay")), Verify: l.condition(engine.get("verify")),
	}
	declared := l.declarationOf(op.Adapter)
	takesBatches := slices.ContainsFunc(fields, func(e entry) bool { return declared.Field(e.name).Batch })
	if at := slices.IndexFunc(loose, func(e entry) bool { return e.name == "batch" }); takesBatches && at >= 0 {
		size := loose[at]
		ls, loose = phase.under(append(engine, size), params, s.params), slices.Delete(loose, at, at+1)
		fields = slices.DeleteFunc(fields, func(e entry) bool { return e == size })
	}
	l.settings(op, ls)
	for _, e := range l.idleSettings(params, []string{op.Adapter}) {
		l.warnAt(l.offset(e.key), "%s", l.idleSetting(e.name, "the op '"+op.Name+"'", []string{op.Adapter}))
	}
	errors := l.value(ls, "errors")
	op.policy, op.Tries = l.policy(Text{cmp.Or(errors.Value, defaultPolicy), errors.Offset})
	op.setTries(l.count(ls, "tries", 0, 1, maxTries))
	if takesBatches {
		op.Batch = l.count(ls, "batch", defaultBatch, 1, maxBatch)
	}
	l.fields(op, fields)
	l.checkLooseFields(op, loose)
	l.captures(op, engine.get("capture"))
	l.result(op, engine.get("result"))

	ratio = l.count(ls, "ratio", 1, 0, maxSlots)
	if l.slots += ratio; l.slots > maxSlots {
		l.failAt(op.Offset, "the ratios may add up to at most %d", maxSlots)
	}
	return op, ratio
}

func joined(a, b Text) Text {
	if a.Value == "" {
		return b
	}
	return Text{a.Value + "\n" + b.Value, a.Offset}
}

func (l *loader) count(ls layers, key string, absent int, least, most uint64) int {
	// A param called "ratio" or "batch" is the user's own.
	if _, given := l.lookup(ls, key == "tries", key); !given {
		return absent
	}
	t := l.value(ls, key)
	if _, own := l.lookup(layers{maps: ls.maps}, false, key); !own && key != "tries" && l.declared[key] != nil {
		return absent
	}
	n, ok := whole(t.Value)
	if !ok || n < least || n > most {
		l.failAt(t.Offset, "'%s' must be a whole number from %d to %d, not '%s'", key, least, most, t.Value)
		return absent
	}
	return int(n) //nolint:gosec // It is bounded above.
}

func (l *loader) settings(op *Op, ls layers) {
	op.Settings, l.inUse[op.Adapter] = map[string]string{}, true
	declared, known := l.Declarations[op.Adapter]
	if !known && len(l.Declarations) > 0 {
		l.failAt(l.value(ls, "adapter", "driver").Offset, "unknown adapter '%s'%s", op.Adapter, hint(op.Adapter, sortedKeys(l.Declarations)))
	}
	for _, name := range declared.Settings {
		if _, given := l.lookup(ls, true, name); given {
			op.Settings[name] = l.value(ls, name).Value
			l.noteSecrets(name, op.Settings[name])
		}
	}
	for alias, setting := range declared.Aliases {
		if op.Settings[setting] != "" { // It beats its alias.
			delete(l.taken, use{ls.phase, alias})
		}
	}
}

func (l *loader) fields(op *Op, fields entries) {
	if len(fields) == 0 {
		l.failAt(op.Offset, "the op '%s' has nothing to send: it needs a field such as 'stmt' or 'uri'", op.Name)
	}
	seen := map[string]bool{}
	for _, e := range fields {
		if seen[e.name] {
			l.fail(e.key, "the op has the field '%s' twice", e.name)
		}
		seen[e.name] = true
		if op.Batch > 0 && l.declarationOf(op.Adapter).Field(e.name).Columns {
			op.Fields = append(op.Fields, l.columns(op, e))
			continue
		}
		op.Fields = append(op.Fields, l.field(op, e))
	}
}

func (l *loader) field(op *Op, e entry) Field {
	f := Field{Name: e.name, Offset: l.offset(e.key)}
	switch n := e.value; {
	case n.Kind == yaml.MappingNode && !isBareHole(n):
		f.Kind = Map
		for _, member := range l.members(n, "'"+e.name+"'") {
			f.Fields = append(f.Fields, l.field(op, member))
		}
	case n.Kind == yaml.SequenceNode:
		f.Kind = List
		for _, item := range n.Content {
			f.Fields = append(f.Fields, l.field(op, entry{"", item, item}))
		}
	default:
		l.checkTag(n)
		if text, ok := plain(n); ok {
			f.Kind, f.Template = Plain, Template{{Literal: text, Hole: -1}}
		} else {
			f.Template = l.template(l.text(n), &op.Holes, l.namesWire)
		}
	}
	return f
}

// plain writes a number, a bool or null as JSON. Digits after a zero or a plus sign stay text, as a postcode or a
// telephone number must.
func plain(n *yaml.Node) (string, bool) {
	switch n.ShortTag() {
	case "!!null":
		return "null", true
	case "!!bool":
		return strings.ToLower(n.Value), true
	case "!!int", "!!float":
		if json.Valid([]byte(n.Value)) {
			return n.Value, true
		}
		var value any
		if leadingZero.MatchString(n.Value) || strings.HasPrefix(n.Value, "+") || n.Decode(&value) != nil {
			return "", false
		}
		text, err := json.Marshal(value)
		return string(text), err == nil
	}
	return "", false
}

// columns reads those of an op that takes batches: a list of wires, or a map from a column to its template.
func (l *loader) columns(op *Op, e entry) Field {
	if is(e.value, yaml.MappingNode) {
		f := l.field(op, e)
		f.Kind = List
		return f
	}
	f := Field{Name: e.name, Offset: l.offset(e.key), Kind: List}
	for _, item := range items(e.value) {
		wire := l.text(item)
		f.Fields = append(f.Fields, Field{Name: l.wireName(wire), Offset: wire.Offset, Template: Template{{Hole: len(op.Holes)}}})
		op.Holes = append(op.Holes, wire)
	}
	return f
}
