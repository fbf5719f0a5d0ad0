package workload

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxSlots bounds the sum of all ratios.
const maxSlots = 1_000_000

// layers are the maps that may give an op or a phase a value, nearest first. The run comes after them.
type layers struct {
	phase string
	maps  []entries
}

func (ls layers) under(nearer ...entries) layers {
	return layers{ls.phase, slices.Concat(nearer, ls.maps)}
}

// lookup finds a key, or its alias. An override for this phase by name beats the file, unless it is meant for a param.
func (l *loader) lookup(ls layers, fromRun bool, keys ...string) (Text, bool) {
	var own *yaml.Node
	for _, es := range ls.maps {
		if own = es.get(keys...); own != nil {
			break
		}
	}
	for _, key := range keys {
		if override, t := l.phaseOverride(ls.phase, key); override != "" && (own == nil || !strings.Contains(own.Value, "{"+key+"}")) {
			l.taken[use{ls.phase, override}] = true
			return t, true
		}
	}
	for _, key := range keys {
		if _, given := l.Overrides[key]; given && own != nil {
			l.beaten[use{ls.phase, key}] = true
		}
	}
	if is(own, yaml.SequenceNode) && keys[0] == "errors" {
		var rules []string
		for _, rule := range own.Content {
			rules = append(rules, l.text(rule).Value)
		}
		return Text{strings.Join(rules, ";"), l.offset(own)}, true
	}
	if own != nil || !fromRun {
		return l.text(own), own != nil
	}
	var found Text
	for _, key := range keys {
		if t, ok := l.run[key]; ok && (found.Value == "" || t.Offset == nowhere) {
			found, l.taken[use{ls.phase, key}] = t, true
		}
	}
	return found, found.Value != ""
}

// value is a key's text with params pasted in.
func (l *loader) value(ls layers, keys ...string) Text {
	t, _ := l.lookup(ls, true, keys...)
	for _, key := range keys {
		// What came from outside the file is taken as it is.
		if t == l.run[key] && (t.Offset == nowhere || !strings.HasPrefix(l.source[t.Offset:], t.Value)) {
			return t
		}
	}
	return l.fill(ls.phase, t)
}

func (l *loader) readPhase(e entry) {
	what := "the phase '" + e.name + "'"
	if e.name == "" || strings.ContainsAny(e.name, "/,") {
		l.fail(e.key, "a phase's name cannot be empty, or hold '/' or ','")
	}
	common := slices.Concat([]string{"adapter", "driver", "errors", "tries", "seq", "cycles", "concurrency", "rate"}, timeKeys(),
		l.settingsOf(l.likelyAdapters(e.value)))
	es := l.onlyOr(e.value, what, slices.Concat(common,
		[]string{"description", "ops", "tags", "bindings", "params", "for_each", "for", "where", "order", "thresholds"}), l.allSettings())
	ls := layers{e.name, []entries{es, l.onlyOr(es.get("params"), "the params of "+what, common, l.allSettings())}}
	l.oneOf(es, "ops", "tags")
	l.oneOf(es, "for_each", "for")

	sources := l.opSources(es.get("ops"), opSource{tags: map[string]string{"block": e.name, "phase": e.name}})
	if selector := es.get("tags"); selector != nil {
		filter := l.fill(e.name, l.filterText(selector))
		l.poolUsed = true
		if sources = l.selected(l.pool, filter); len(sources) == 0 {
			l.fail(selector, "the tags '%s' of %s matched no ops", filter.Value, what)
		}
	}
	if len(sources) == 0 {
		l.fail(e.key, "%s has no ops", what)
	}
	n := l.phaseNode(ls, l.offset(e.key), sources, es)
	if n != nil {
		l.checkPhaseSettings(e.value, ls, n.Phase)
	}
	if sweep := l.comprehension(es); n != nil && sweep.Value != "" {
		n = &Node{Name: "for_each", Offset: n.Offset, ForEach: sweep, Children: []*Node{n}}
	}
	l.addPhase(e.name, n)
}

// mainPhase runs the ops of a file that has no phases.
func (l *loader) mainPhase(root *yaml.Node) {
	if len(l.pool) == 0 {
		l.fail(root, "the workload has no ops: it needs 'phases', 'blocks' or 'ops'")
	}
	l.addPhase("main", l.phaseNode(layers{phase: "main"}, l.offset(root), l.pool, nil))
}

// addPhase puts the params that are overridden for this phase alone in a scope around it.
func (l *loader) addPhase(name string, n *Node) {
	var set []binding
	for _, param := range l.settable() {
		if override, t := l.phaseOverride(name, param); override != "" && n != nil {
			if l.reads(n, param) {
				l.taken[use{name, override}] = true
			}
			_, value := l.typed(param, t)
			set = append(set, binding{param, Text{Offset: n.Offset}, value})
		}
	}
	if set != nil {
		n = &Node{Name: "set", Offset: n.Offset, set: set, Children: []*Node{n}}
	}
	l.phases[name], l.phaseNames = n, append(l.phaseNames, name)
}

func (l *loader) phaseNode(ls layers, offset int, sources []opSource, es entries) *Node {
	if sources = l.selected(sources, l.value(layers{phase: ls.phase}, "tags")); len(sources) == 0 || l.fault != nil {
		return nil
	}
	implicit := ls.maps == nil
	p := &Phase{Name: ls.phase, bindings: l.bindings(es.get("bindings")), countsOps: implicit}
	read := func(key string, fromRun bool) setting {
		if list := es.get(key); is(list, yaml.SequenceNode) {
			l.fail(list, "'%s' takes one value%s", key, sweepAdvice(key, l.paramText(list).Value))
		}
		t, ok := l.lookup(ls, fromRun, key)
		if !ok || key == "cycles" && strings.TrimLeft(t.Value, "=") == "auto" {
			return setting{}
		}
		if t.Offset == nowhere {
			t.Offset = offset
		}
		return setting{key, l.template(t, &p.holes, anyBraces), t.Offset}
	}
	p.cycles, p.start = read("cycles", implicit), read("start", implicit)
	p.concurrency, p.rate = read("concurrency", true), read("rate", true)
	p.duration, p.warmup, p.grace = read("duration", implicit), read("warmup", implicit), read("grace", implicit)

	for _, rule := range items(es.get("thresholds")) {
		p.Thresholds = append(p.Thresholds, l.threshold(l.fill(ls.phase, l.text(rule)), sources))
	}
	var ratios []int
	names := map[string]bool{}
	for _, source := range sources {
		op, ratio := l.op(source, ls, p.defaultPolicy(source.name))
		if names[op.Name] {
			op.Name = source.tags["block"] + "." + op.Name
		}
		if names[op.Name] {
			l.failAt(op.Offset, "there are two ops called '%s'", source.name)
		}
		if op.Batch > 0 && (len(sources) > 1 || ratio != 1) {
			l.failAt(op.Offset, "an op with 'copy' must be the only op of its phase, and takes no ratio")
		}
		names[op.Name], p.countsOps = true, p.countsOps || op.Batch > 0
		p.Ops, ratios = append(p.Ops, op), append(ratios, ratio)
	}
	l.captureBrackets(p, clauseNames(l.clauses(es.get("for_each", "for")).Value))
	for _, op := range p.Ops {
		joinLiterals(op.Fields)
		l.noteCaptures(op)
	}
	if l.fault != nil {
		return nil
	}
	if p.Stanza = l.stanza(ratios, l.value(ls, "seq")); len(p.Stanza) == 0 {
		l.failAt(offset, "every op of the phase '%s' has a ratio of 0", p.Name)
	}
	return &Node{Name: p.Name, Offset: offset, Phase: p}
}

// stanza orders the slots: slot j of an op with ratio r comes at j (bucket), at j/r (interval) or with its op (concat).
func (l *loader) stanza(ratios []int, seq Text) []int {
	type slot struct{ op, turn int }
	var slots []slot
	for op, ratio := range ratios {
		for turn := range ratio {
			slots = append(slots, slot{op, turn})
		}
	}
	switch seq.Value {
	case "", "bucket":
		slices.SortStableFunc(slots, func(a, b slot) int { return a.turn - b.turn })
	case "interval":
		slices.SortStableFunc(slots, func(a, b slot) int {
			return cmp.Compare(int64(a.turn)*int64(ratios[b.op]), int64(b.turn)*int64(ratios[a.op]))
		})
	case "concat":
	default:
		l.failAt(seq.Offset, "unknown sequencer '%s'%s", seq.Value, hint(seq.Value, []string{"bucket", "interval", "concat"}))
	}
	stanza := make([]int, len(slots))
	for i, s := range slots {
		stanza[i] = s.op
	}
	return stanza
}
