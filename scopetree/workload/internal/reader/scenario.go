package reader

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// maxSteps bounds a scenario with its includes written out.
const maxSteps = 100_000

func (r *reader) chosenScenario() []*plan.Node {
	name := plan.Text{Value: "default", Offset: nowhere}
	if given, ok := r.run["scenario"]; ok {
		name = given
	}
	inScenario := map[*plan.Node]bool{nil: true}
	for _, e := range r.scenarios {
		r.steps = 0
		for _, n := range (&plan.Node{Children: r.scenario(plan.Text{Value: e.name, Offset: r.offset(e.key)}, nil)}).All() {
			inScenario[n] = true
		}
	}
	if r.steps = 0; name.Value != "default" || r.scenarios.get("default") != nil {
		return r.scenario(name, nil)
	}
	if _, given := r.run["scenario"]; !given && !slices.ContainsFunc(r.phaseNames, func(phase string) bool { return !inScenario[r.phases[phase]] }) {
		r.plan.Scenarios = r.scenarios.names()
	}
	var nodes []*plan.Node
	for _, phase := range r.phaseNames {
		nodes = append(nodes, r.phase(plan.Text{Value: phase})...)
	}
	return nodes
}

func (r *reader) scenario(name plan.Text, including []string) []*plan.Node {
	body := r.scenarioBodies[name.Value]
	including = append(slices.Clip(including), name.Value)
	switch {
	case r.fault != nil:
	case isNull(body):
		var known []string
		for _, e := range r.scenarios {
			known = append(known, e.name)
		}
		r.failAt(name.Offset, "the scenario '%s' is unknown or empty%s", name.Value, hint(name.Value, known))
	case slices.Index(including, name.Value) < len(including)-1:
		r.failAt(name.Offset, "a cycle of scenario includes: %s", strings.Join(including, " -> "))
	}
	return r.nodes(body, including)
}

func (r *reader) nodes(list *yaml.Node, including []string) []*plan.Node {
	var nodes []*plan.Node
	for _, n := range items(list) {
		if r.steps++; r.steps > maxSteps {
			r.fail(n, "a scenario may have at most %d steps, with its includes", maxSteps)
		}
		if r.fault != nil {
			return nil
		}
		if n.Kind == yaml.ScalarNode {
			nodes = append(nodes, r.phase(r.text(n))...)
		} else {
			nodes = append(nodes, r.node(n, including)...)
		}
	}
	return nodes
}

// phase has no node for a phase whose ops the run's tags all leave out.
func (r *reader) phase(name plan.Text) []*plan.Node {
	n, ok := r.phases[name.Value]
	if !ok {
		r.failAt(name.Offset, "unknown phase '%s'%s", name.Value, hint(name.Value, r.phaseNames))
	}
	if n == nil {
		return nil
	}
	return []*plan.Node{n}
}

func (r *reader) node(n *yaml.Node, including []string) []*plan.Node {
	es := r.only(n, "a scenario's step", "description", "scenario", "phases", "parallel", "for_each", "for", "where", "order",
		"set", "bindings", "do_while", "do_until", "counter", "continue_if")
	var children []*plan.Node
	if name := es.get("scenario"); name != nil {
		children = r.scenario(r.text(name), including)
	} else if len(items(es.get("phases", "parallel"))) == 0 {
		r.fail(n, "this step needs 'phases', 'parallel' or 'scenario'")
	}
	if branches := es.get("parallel"); branches != nil {
		r.oneOf(es, "parallel", "phases")
		r.oneOf(es, "parallel", "scenario")
		children = []*plan.Node{r.parallel(branches, including)}
	}
	children = append(children, r.nodes(es.get("phases"), including)...)
	wrap := func(outer plan.Node) {
		outer.Offset, outer.Children = r.offset(n), children
		children = []*plan.Node{&outer}
	}
	if bindings := es.get("bindings"); bindings != nil {
		wrap(plan.Node{Name: "bindings", Bindings: r.bindings(bindings)})
	}
	if set := es.get("set"); set != nil {
		wrap(plan.Node{Name: "set", Set: r.set(set)})
	}
	r.oneOf(es, "for_each", "for", "do_while", "do_until")
	if sweep, gate := r.comprehension(es), r.continueIf(es); sweep.Value != "" {
		wrap(plan.Node{Name: "for_each", ForEach: sweep, ContinueIf: gate})
	}
	counter := es.get("counter")
	if condition := es.get("do_while", "do_until"); condition != nil {
		loop := &plan.Loop{Condition: r.condition(condition), Until: es.get("do_until") != nil}
		if counter != nil {
			loop.Counter = r.wireName(r.text(counter))
		}
		wrap(plan.Node{Name: "do_while", Loop: loop})
	} else if counter != nil {
		r.fail(counter, "'counter' needs 'do_while' or 'do_until'")
	}
	return children
}

// parallel gives each item of a list a branch of its own. An item with several steps, or with turns, runs them in order.
func (r *reader) parallel(list *yaml.Node, including []string) *plan.Node {
	n := &plan.Node{Name: "parallel", Offset: r.offset(list), Parallel: true}
	for _, item := range items(list) {
		branch := r.nodes(item, including)
		if len(branch) > 1 || len(branch) == 1 && branch[0].Loop != nil {
			branch = []*plan.Node{{Name: "sequence", Offset: r.offset(item), Children: branch}}
		}
		n.Children = append(n.Children, branch...)
	}
	return n
}

// oneOf refuses keys that exclude each other.
func (r *reader) oneOf(es entries, keys ...string) {
	first := ""
	for _, e := range es {
		if !slices.Contains(keys, e.name) {
			continue
		}
		if first != "" {
			r.fail(e.key, "'%s' cannot go with '%s'", e.name, first)
		} else if isNull(e.value) {
			r.fail(e.key, "'%s' has no value", e.name)
		}
		first = e.name
	}
}

func (r *reader) wireName(t plan.Text) string {
	if !identifier.MatchString(t.Value) {
		r.failAt(t.Offset, "a wire's name has only letters, digits and '_', unlike '%s'", t.Value)
	}
	return t.Value
}

func (r *reader) set(n *yaml.Node) []plan.Const {
	var set []plan.Const
	for _, e := range r.members(n, "'set'") {
		set = append(set, r.setMember(r.wireName(r.text(e.key)), e))
	}
	return set
}

// setMember reads a member of a 'set', which is a Polydat expression or a plain value.
func (r *reader) setMember(name string, e entry) plan.Const {
	t := r.paramText(e.value)
	switch isWord := identifier.MatchString(t.Value); {
	case outline.IsString(t.Value), isWord && !isQuoted(e.value):
		return plan.Const{Name: name, Expr: t}
	case isWord && t.Value != e.name && r.known[t.Value]:
		r.failAt(t.Offset, `'%s' is also a wire: leave out the quotes to read it, or write '"%[1]s"' for the text`, t.Value)
	}
	text, filled := r.polydatString(t)
	if filled {
		return plan.Const{Name: name, Expr: plan.Text{Value: text, Offset: t.Offset}}
	}
	value := valueOf(text, textKind)
	if !isQuoted(e.value) && !hasSuffix(text) {
		value = valueOf(text, numberKind)
	}
	return constOf(name, t.Offset, value)
}

// polydatString gives a Polydat string that fills in the holes of a text. A hole that stands alone gives its expression, so
// that a number stays one. With no holes, it gives the plain text.
func (r *reader) polydatString(t plan.Text) (text string, filled bool) {
	var holes []plan.Text
	var plain, source strings.Builder
	for _, s := range r.template(t, &holes, r.namesWire) {
		if plain.WriteString(s.Literal); s.Hole >= 0 {
			source.WriteString("{" + holes[s.Hole].Value + "}")
		} else {
			source.WriteString(doubleBraces(s.Literal))
		}
	}
	if holes == nil {
		return plain.String(), false
	}
	if len(holes) == 1 && plain.Len() == 0 {
		return holes[0].Value, true
	}
	return quote(source.String()), true
}

func doubleBraces(text string) string { return strings.NewReplacer("{", "{{", "}", "}}").Replace(text) }

// quote makes a Polydat string, in which {name} is still filled in.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(text) + `"`
}
