package workload

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

// maxSteps bounds a scenario with its includes written out.
const maxSteps = 100_000

func (l *loader) chosenScenario() []*Node {
	name := Text{"default", nowhere}
	if given, ok := l.run["scenario"]; ok {
		name = given
	}
	for _, e := range l.scenarios {
		l.steps = 0
		l.scenario(Text{e.name, l.offset(e.key)}, nil)
	}
	if l.steps = 0; name.Value != "default" || l.scenarios.get("default") != nil {
		return l.scenario(name, nil)
	}
	var nodes []*Node
	for _, phase := range l.phaseNames {
		nodes = append(nodes, l.phase(Text{Value: phase})...)
	}
	return nodes
}

func (l *loader) scenario(name Text, including []string) []*Node {
	body := l.scenarios.get(name.Value)
	including = append(slices.Clip(including), name.Value)
	switch {
	case body == nil:
		var known []string
		for _, e := range l.scenarios {
			known = append(known, e.name)
		}
		l.failAt(name.Offset, "the scenario '%s' is unknown or empty%s", name.Value, hint(name.Value, known))
	case slices.Index(including, name.Value) < len(including)-1:
		l.failAt(name.Offset, "a cycle of scenario includes: %s", strings.Join(including, " -> "))
	}
	return l.nodes(body, including)
}

func (l *loader) nodes(list *yaml.Node, including []string) []*Node {
	var nodes []*Node
	for _, n := range items(list) {
		if l.steps++; l.steps > maxSteps {
			l.fail(n, "a scenario may have at most %d steps, with its includes", maxSteps)
		}
		if l.fault != nil {
			return nil
		}
		if n.Kind == yaml.ScalarNode {
			nodes = append(nodes, l.phase(l.text(n))...)
		} else {
			nodes = append(nodes, l.node(n, including)...)
		}
	}
	return nodes
}

// phase has no node for a phase whose ops the run's tags all leave out.
func (l *loader) phase(name Text) []*Node {
	n, ok := l.phases[name.Value]
	if !ok {
		l.failAt(name.Offset, "unknown phase '%s'%s", name.Value, hint(name.Value, l.phaseNames))
	}
	if n == nil {
		return nil
	}
	return []*Node{n}
}

func (l *loader) node(n *yaml.Node, including []string) []*Node {
	es := l.only(n, "a scenario's step", "description", "scenario", "phases", "for_each", "for", "where", "order",
		"set", "bindings", "do_while", "do_until", "counter")
	var children []*Node
	if name := es.get("scenario"); name != nil {
		children = l.scenario(l.text(name), including)
	} else if len(items(es.get("phases"))) == 0 {
		l.fail(n, "this step needs 'phases' or 'scenario'")
	}
	children = append(children, l.nodes(es.get("phases"), including)...)
	wrap := func(outer Node) {
		outer.Offset, outer.Children = l.offset(n), children
		children = []*Node{&outer}
	}
	if bindings := es.get("bindings"); bindings != nil {
		wrap(Node{Name: "bindings", bindings: l.bindings(bindings)})
	}
	if set := es.get("set"); set != nil {
		wrap(Node{Name: "set", set: l.set(set)})
	}
	l.oneOf(es, "for_each", "for", "do_while", "do_until")
	if sweep := l.comprehension(es); sweep.Value != "" {
		wrap(Node{Name: "for_each", ForEach: sweep})
	}
	counter := es.get("counter")
	if condition := es.get("do_while", "do_until"); condition != nil {
		loop := &Loop{condition: l.condition(condition), Until: es.get("do_until") != nil}
		if counter != nil {
			loop.Counter = l.wireName(l.text(counter))
		}
		wrap(Node{Name: "do_while", Loop: loop})
	} else if counter != nil {
		l.fail(counter, "'counter' needs 'do_while' or 'do_until'")
	}
	return children
}

// oneOf refuses keys that exclude each other.
func (l *loader) oneOf(es entries, keys ...string) {
	first := ""
	for _, e := range es {
		if !slices.Contains(keys, e.name) {
			continue
		}
		if first != "" {
			l.fail(e.key, "'%s' cannot go with '%s'", e.name, first)
		} else if isNull(e.value) {
			l.fail(e.key, "'%s' has no value", e.name)
		}
		first = e.name
	}
}

func (l *loader) wireName(t Text) string {
	if !identifier.MatchString(t.Value) {
		l.failAt(t.Offset, "a wire's name has only letters, digits and '_', unlike '%s'", t.Value)
	}
	return t.Value
}

func (l *loader) set(n *yaml.Node) []binding {
	var set []binding
	for _, e := range l.members(n, "'set'") {
		b := binding{name: l.wireName(l.text(e.key))}
		b.expr, b.value = l.setValue(e)
		set = append(set, b)
	}
	return set
}

// setValue gives the Polydat for a member of a 'set'. A plain value has only a place.
func (l *loader) setValue(e entry) (expr Text, value any) {
	t := l.paramText(e.value)
	switch isWord := identifier.MatchString(t.Value); {
	case outline.IsString(t.Value), isWord && !isQuoted(e.value):
		return t, nil
	case isWord && t.Value != e.name && l.anywhere[t.Value]:
		l.failAt(t.Offset, `'%s' is also a wire: leave out the quotes to read it, or write '"%[1]s"' for the text`, t.Value)
	}
	text, filled := l.polydatString(t)
	if filled {
		return Text{text, t.Offset}, nil
	}
	value = valueOf(text, textKind)
	if !isQuoted(e.value) && !hasSuffix(text) {
		value = valueOf(text, numberKind)
	}
	return Text{Offset: t.Offset}, value
}

// polydatString gives a Polydat string that fills in the holes of a text. If it has none, it gives the plain text.
func (l *loader) polydatString(t Text) (text string, filled bool) {
	var holes []Text
	var plain, source strings.Builder
	for _, s := range l.template(t, &holes, l.namesWire) {
		if plain.WriteString(s.Literal); s.Hole >= 0 {
			source.WriteString("{" + holes[s.Hole].Value + "}")
		} else {
			source.WriteString(doubleBraces(s.Literal))
		}
	}
	if holes == nil {
		return plain.String(), false
	}
	return quote(source.String()), true
}

func doubleBraces(text string) string { return strings.NewReplacer("{", "{{", "}", "}}").Replace(text) }

// quote makes a Polydat string, in which {name} is still filled in.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(text) + `"`
}
