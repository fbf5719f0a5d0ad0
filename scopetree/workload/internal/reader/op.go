package reader

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const (
	defaultBatch = 1000
	maxBatch     = 1_000_000
)

// engineKeys are the keys of an op that are not for its driver.
func engineKeys() []string {
	return []string{
		"name", "description", "tags", "bindings", "params", "ratio", "adapter", "driver",
		"if", "delay", "poll", "verify", "result", "capture", "errors", "tries", "metrics", "evaluations", "relevancy", "abstract",
	}
}

func (r *reader) op(s opSource, phase layers, fallbackPolicy string) (op *plan.Op, ratio int) {
	var engine, fields, loose entries
	for _, e := range r.withoutStrict(r.withoutDisplay(s.keys, opDisplayKeys())) {
		switch {
		case isUnsupported(e.name):
			r.fail(e.key, "the key '%s' is not supported in an op", e.name)
		case e.name == "name" && strings.Contains(e.value.Value, "{"):
			fields = append(fields, e)
		case slices.Contains(engineKeys(), e.name):
			engine = append(engine, e)
		case e.name == "op" && is(e.value, yaml.MappingNode):
			fields = append(fields, r.members(e.value, "an op")...)
		case e.name == "op":
			fields = append(fields, entry{textField, e.key, e.value})
		default:
			fields, loose = append(fields, e), append(loose, e)
		}
	}
	params := r.opParams(engine.get("params"))
	ls := phase.under(engine, params, s.params)
	op = &plan.Op{
		File: r.fileAt(s.offset), Abstract: engine.index("abstract") >= 0 && !s.implemented || s.awaitedTags != "", AwaitedTags: s.awaitedTags,
		Name: s.name, Offset: s.offset, Secrets: r.plan.Secrets, Adapter: cmp.Or(r.value(ls, "adapter", "driver").Value, defaultAdapter),
		Bindings:  r.joined(s.bindings, r.bindings(engine.get("bindings"))),
		Condition: r.condition(engine.get("if")),
	}
	declared := r.declarationOf(op.Adapter)
	r.checkSimulated(op, loose)
	fields = append(fields, batchField(declared, fields, params, s.params)...)
	takesBatches := slices.ContainsFunc(fields, func(e entry) bool { return declared.Field(e.name).Batch })
	if at := slices.IndexFunc(loose, func(e entry) bool { return e.name == "batch" }); takesBatches && at >= 0 {
		size := loose[at]
		ls, loose = phase.under(append(engine, size), params, s.params), slices.Delete(loose, at, at+1)
		fields = slices.DeleteFunc(fields, func(e entry) bool { return e == size })
	}
	if at := engine.index("abstract"); at >= 0 && !is(engine[at].value, yaml.MappingNode) {
		r.fail(engine[at].key, "'abstract' is a map, such as {needs: {k: u64}}; for a field of that name, put the fields in a map under 'op'")
	}
	r.settings(op, ls)
	for _, e := range r.idleSettings(params, []string{op.Adapter}) {
		r.warnAt(r.offset(e.key), "%s", r.idleSetting(e.name, "the op '"+op.Name+"'", []string{op.Adapter}))
	}
	errors := r.value(ls, "errors")
	op.Rules = r.policy(plan.Text{Value: cmp.Or(errors.Value, fallbackPolicy), Offset: errors.Offset}, fallbackPolicy)
	setTries(op, r.count(ls, "tries", 0, 1, maxTries))
	if takesBatches {
		op.Batch = r.count(ls, "batch", defaultBatch, 1, maxBatch)
	}
	r.verify(op, engine.get("verify"))
	r.delay(op, ls.phase, engine.get("delay"))
	r.poll(op, ls.phase, engine.get("poll"))
	r.fields(op, r.transaction(op, fields, phase))
	r.checkLooseFields(op, loose)
	r.captures(op, engine.get("capture"))
	r.result(op, engine.get("result"))
	r.opGauges(op, engine)

	ratio = r.count(ls, "ratio", 1, 0, maxSlots)
	if r.slots += ratio; r.slots > maxSlots {
		r.failAt(op.Offset, "the ratios may add up to at most %d", maxSlots)
	}
	return op, ratio
}

func (r *reader) count(ls layers, key string, absent int, least, most uint64) int {
	// A param called "ratio" or "batch" is the user's own.
	if _, given := r.lookup(ls, key == "tries", key); !given {
		return absent
	}
	t := r.value(ls, key)
	if _, own := r.lookup(layers{maps: ls.maps}, false, key); !own && key != "tries" && r.declared[key] != nil {
		return absent
	}
	n, err := numeral.ParseCount(t.Value)
	if err != nil || n < least || n > most {
		r.failAt(t.Offset, "'%s' must be a whole number from %d to %d, not '%s'", key, least, most, t.Value)
		return absent
	}
	return int(n) //nolint:gosec // It is bounded above.
}

func (r *reader) settings(op *plan.Op, ls layers) {
	op.Settings, r.inUse[op.Adapter] = map[string]string{}, true
	declared, known := r.Declarations[op.Adapter]
	if !known && len(r.Declarations) > 0 {
		r.failAt(r.value(ls, "adapter", "driver").Offset, "unknown adapter '%s'%s", op.Adapter, hint(op.Adapter, sortedKeys(r.Declarations)))
	}
	for _, name := range declared.Settings {
		if _, given := r.lookup(ls, true, name); given {
			op.Settings[name] = r.value(ls, name).Value
			r.noteSecrets(name, op.Settings[name])
		}
	}
	for alias, setting := range declared.Aliases {
		if op.Settings[setting] != "" { // It beats its alias.
			delete(r.applied, use{ls.phase, alias})
		}
	}
}

func (r *reader) fields(op *plan.Op, fields entries) {
	if len(fields) == 0 && !op.Abstract {
		r.failAt(op.Offset, "the op '%s' has nothing to send: it needs a field such as 'stmt' or 'uri'", op.Name)
	}
	seen := map[string]bool{}
	for _, e := range fields {
		if seen[e.name] {
			r.fail(e.key, "the op has the field '%s' twice", e.name)
		}
		seen[e.name] = true
		if r.declarationOf(op.Adapter).Field(e.name).Steps { // They are in op.Transaction.
			op.Fields = append(op.Fields, plan.Field{Name: e.name, Offset: r.offset(e.key), Kind: plan.List})
			continue
		}
		if op.Batch > 0 && r.declarationOf(op.Adapter).Field(e.name).Columns {
			op.Fields = append(op.Fields, r.columns(op, e))
			continue
		}
		op.Fields = append(op.Fields, r.field(op, e))
	}
}

func (r *reader) field(op *plan.Op, e entry) plan.Field {
	f := plan.Field{Name: e.name, Offset: r.offset(e.key)}
	switch n := e.value; {
	case n.Kind == yaml.MappingNode && !isBareHole(n):
		f.Kind = plan.Map
		for _, member := range r.members(n, "'"+e.name+"'") {
			member.name = r.keyOf(member)
			f.Fields = append(f.Fields, r.field(op, member))
		}
	case n.Kind == yaml.SequenceNode:
		f.Kind = plan.List
		for _, item := range n.Content {
			f.Fields = append(f.Fields, r.field(op, entry{"", item, item}))
		}
	default:
		r.checkTag(n)
		if text, ok := plain(n); ok {
			f.Kind, f.Template = plan.Plain, plan.Template{{Literal: text, Hole: -1}}
		} else {
			f.Template = r.template(r.text(n), &op.Holes, r.namesWire)
		}
	}
	return f
}

// keyOf gives the name under which a member is sent. No wire is filled in there, so one is refused.
func (r *reader) keyOf(member entry) string {
	var holes []plan.Text
	var name strings.Builder
	for _, s := range r.template(plan.Text{Value: member.name, Offset: r.offset(member.key)}, &holes, r.namesWire) {
		name.WriteString(s.Literal)
	}
	if holes != nil {
		r.failAt(holes[0].Offset, "a key cannot hold a wire: write the whole field as text, or write the '{' as %s to send the braces", braceEscape)
	}
	return name.String()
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
func (r *reader) columns(op *plan.Op, e entry) plan.Field {
	if is(e.value, yaml.MappingNode) {
		f := r.field(op, e)
		f.Kind = plan.List
		return f
	}
	f := plan.Field{Name: e.name, Offset: r.offset(e.key), Kind: plan.List}
	for _, item := range items(e.value) {
		wire := r.text(item)
		f.Fields = append(f.Fields, plan.Field{Name: r.wireName(wire), Offset: wire.Offset, Template: plan.Template{{Hole: len(op.Holes)}}})
		op.Holes = append(op.Holes, wire)
	}
	return f
}
