package reader

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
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

// lookup finds a key, or its alias, in the layers and then, if fromRun is set, among the params. An override such as
// PHASE.KEY beats the file, unless the file's value is "{KEY}", where the override sets that param.
func (r *reader) lookup(ls layers, fromRun bool, keys ...string) (plan.Text, bool) {
	var own *yaml.Node
	for _, es := range ls.maps {
		if own = es.get(keys...); own != nil {
			break
		}
	}
	for _, key := range keys {
		if override, t := r.phaseOverride(ls.phase, key); override != "" && (own == nil || !strings.Contains(own.Value, "{"+key+"}")) {
			r.applied[use{ls.phase, override}] = true
			return t, true
		}
	}
	for _, key := range keys {
		if _, given := r.Overrides[key]; given && own != nil {
			r.outranked[use{ls.phase, key}] = true
		}
	}
	if is(own, yaml.SequenceNode) && keys[0] == "errors" {
		var rules []string
		for _, rule := range own.Content {
			rules = append(rules, r.text(rule).Value)
		}
		return plan.Text{Value: strings.Join(rules, ";"), Offset: r.offset(own)}, true
	}
	if own != nil || !fromRun {
		return r.text(own), own != nil
	}
	var found plan.Text
	for _, key := range keys {
		if t, ok := r.run[key]; ok && (found.Value == "" || t.Offset == nowhere) {
			found, r.applied[use{ls.phase, key}] = t, true
		}
	}
	return found, found.Value != ""
}

// value is a key's text with params pasted in.
func (r *reader) value(ls layers, keys ...string) plan.Text {
	t, _ := r.lookup(ls, true, keys...)
	for _, key := range keys {
		// What came from outside the file is taken as it is.
		if t == r.run[key] && (t.Offset == nowhere || !strings.HasPrefix(r.source[t.Offset:], t.Value)) {
			return t
		}
	}
	return r.fill(ls.phase, t)
}

func (r *reader) readPhase(e entry) {
	what := "the phase '" + e.name + "'"
	if e.name == "" || strings.ContainsAny(e.name, "/,") {
		r.fail(e.key, "a phase's name cannot be empty, or hold '/' or ','")
	}
	common := slices.Concat([]string{"adapter", "driver", "errors", "tries", "seq", "cycles", "concurrency", "rate"}, timeKeys(),
		r.settingsOf(r.likelyAdapters(e.value)))
	es := r.onlyOr(e.value, what, slices.Concat(common, shapingKeys(),
		[]string{"description", "ops", "tags", "bindings", "params", "thresholds", "timeout", "ordered", "once", "poll", "metrics", "dimensions"},
		[]string{"for_each", "for", "where", "order", "continue_if"}),
		slices.Concat(r.allSettings, phaseDisplayKeys(), []string{"checkpoint"}))
	es = r.withoutCheckpoint(r.withoutDisplay(es, phaseDisplayKeys()))
	ls := layers{e.name, []entries{es, r.onlyOr(es.get("params"), "the params of "+what, common, r.allSettings)}}
	r.oneOf(es, "ops", "tags")
	r.oneOf(es, "for_each", "for")

	sources := r.opSources(es.get("ops"), opSource{tags: map[string]string{"block": e.name, "phase": e.name}})
	if selector := es.get("tags"); selector != nil {
		filter := r.fill(e.name, r.filterText(selector))
		r.selectsUnphased = true
		if sources = r.selected(r.unphased, filter); len(r.unphased) == 0 && filter.Value != "" {
			sources = []opSource{{name: "tags", offset: r.offset(selector), awaitedTags: filter.Value}}
		} else if len(sources) == 0 {
			r.fail(selector, "the tags '%s' of %s matched no ops", filter.Value, what)
		}
	}
	if len(sources) == 0 {
		r.fail(e.key, "%s has no ops", what)
	}
	n := r.phaseNode(ls, r.offset(e.key), sources, es)
	if n != nil {
		ls.maps[0] = r.takeTimeout(n.Phase, es)
		r.checkPhaseSettings(e.value, ls, n.Phase)
	}
	if n != nil && n.Phase.Search != nil {
		n = &plan.Node{Name: "search", Offset: n.Offset, Search: true, Children: []*plan.Node{n}}
	}
	if sweep, gate := r.comprehension(es), r.continueIf(es); n != nil && sweep.Value != "" {
		n = &plan.Node{Name: "for_each", Offset: n.Offset, ForEach: sweep, ContinueIf: gate, Children: []*plan.Node{n}}
	}
	if r.addPhase(e.name, n); r.flag(e.name, es, "daemon") && n != nil {
		r.phases[e.name].Daemon = true
		r.checkDaemonSweep(n)
	}
}

// mainPhase runs the ops of a file that has no phases.
func (r *reader) mainPhase(root *yaml.Node) {
	if len(r.unphased) == 0 {
		r.fail(root, "the workload has no ops: it needs 'phases', 'blocks' or 'ops', or else 'tables'")
	}
	r.addPhase("main", r.phaseNode(layers{phase: "main"}, r.offset(root), r.unphased, nil))
}

// addPhase puts the params that are overridden for this phase alone in a scope around it.
func (r *reader) addPhase(name string, n *plan.Node) {
	var set []plan.Const
	for _, param := range r.setByPhase() {
		if override, t := r.phaseOverride(name, param); override != "" && n != nil {
			if r.reads(n, param) {
				r.applied[use{name, override}] = true
			}
			_, value := r.typed(param, t)
			set = append(set, constOf(param, n.Offset, value))
		}
	}
	if set != nil {
		n = &plan.Node{Name: "set", Offset: n.Offset, Set: set, Children: []*plan.Node{n}}
	}
	r.phases[name], r.phaseNames = n, append(r.phaseNames, name)
}

func (r *reader) phaseNode(ls layers, offset int, sources []opSource, es entries) *plan.Node {
	if sources = r.selected(sources, r.value(layers{phase: ls.phase}, "tags")); len(sources) == 0 || r.fault != nil {
		return nil
	}
	implicit := ls.maps == nil
	ls = r.withBlockSettings(ls, sources)
	p := &plan.Phase{Name: ls.phase, Bindings: r.bindings(es.get("bindings")), CountsOps: implicit, Ordered: r.flag(ls.phase, es, "ordered")}
	p.Once = r.flag(ls.phase, es, "once")
	read := func(key string, fromRun bool) plan.Setting {
		if list := es.get(key); is(list, yaml.SequenceNode) {
			r.fail(list, "'%s' takes one value%s", key, sweepHint(key, r.paramText(list).Value))
		}
		t, ok := r.lookup(ls, fromRun, key)
		if !ok || key == "cycles" && strings.TrimLeft(t.Value, "=") == "auto" {
			return plan.Setting{}
		}
		if t == r.run[key] && r.followsHost(key) {
			t.Value = "{" + key + "}"
		}
		if t.Offset == nowhere {
			t.Offset = offset
		}
		return r.setting(p, key, t)
	}
	p.Cycles, p.Start = read("cycles", implicit), read("start", implicit)
	p.Concurrency, p.Rate = read("concurrency", true), read("rate", true)
	p.Duration, p.Warmup, p.Grace = read("duration", implicit), read("warmup", implicit), read("grace", implicit)

	r.phaseGauges(p, es)
	for _, rule := range items(es.get("thresholds")) {
		p.Thresholds = append(p.Thresholds, r.threshold(r.fill(ls.phase, r.text(rule)), p, sources))
	}
	r.shape(p, ls, es, sources)
	r.stopRules(p, es, sources)
	var ratios []int
	names := map[string]bool{}
	for _, source := range sources {
		op, ratio := r.op(source, ls, defaultPolicy(p, source.name, names))
		if names[op.Name] {
			op.Name = source.tags["block"] + "." + op.Name
		}
		if names[op.Name] {
			r.failAt(op.Offset, "there are two ops called '%s'", source.name)
		}
		if op.Batch > 0 && (len(sources) > 1 || ratio != 1) {
			r.failAt(op.Offset, "an op with 'copy' must be the only op of its phase, and takes no ratio")
		}
		names[op.Name], p.CountsOps = true, p.CountsOps || op.Batch > 0
		p.Ops, ratios = append(p.Ops, op), append(ratios, ratio)
	}
	r.phasePoll(p, es)
	r.captureBrackets(p, clauseNames(r.clauses(es.get("for_each", "for")).Value))
	for i, op := range p.Ops {
		r.checkContract(op, sources[i])
	}
	for _, op := range withStatements(p.Ops) {
		joinLiterals(op.Fields)
		r.noteCaptures(op)
	}
	r.noteCapturedBeside(p.Ops)
	if r.fault != nil {
		return nil
	}
	r.checkOrdered(p, es)
	r.tieToSets(p)
	if p.Stanza = r.stanza(ratios, r.value(ls, "seq")); len(p.Stanza) == 0 {
		r.failAt(offset, "every op of the phase '%s' has a ratio of 0", p.Name)
	}
	return &plan.Node{Name: p.Name, Offset: offset, Phase: p}
}

// stanza orders the slots: slot j of an op with ratio r comes at j (bucket), at j/r (interval) or with its op (concat).
func (r *reader) stanza(ratios []int, seq plan.Text) []int {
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
		r.failAt(seq.Offset, "unknown sequencer '%s'%s", seq.Value, hint(seq.Value, []string{"bucket", "interval", "concat"}))
	}
	stanza := make([]int, len(slots))
	for i, s := range slots {
		stanza[i] = s.op
	}
	return stanza
}
