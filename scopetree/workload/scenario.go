package workload

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
		value := l.paramText(e.value)
		_, isText := paramValue(value.Value, false).(string)
		quoted := len(value.Value) > 1 && strings.HasPrefix(value.Value, `"`) && strings.HasSuffix(value.Value, `"`)
		if isText && !quoted && !identifier.MatchString(value.Value) {
			value.Value = quote(value.Value)
		}
		set = append(set, binding{l.wireName(l.text(e.key)), value})
	}
	return set
}

// quote makes a Polydat string, in which {name} is still filled in.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(text) + `"`
}

var clauseHead = regexp.MustCompile(`(?:^|,)\s*(?:for\s+)?(\w+|\([\w\s,]+\))\s+in\s`)

func clauseNames(text string) []string {
	var names []string
	for _, m := range clauseHead.FindAllStringSubmatch(text, -1) {
		names = append(names, word.FindAllString(m[1], -1)...)
	}
	return names
}

// clauses reads the string, map or list form of a sweep.
func (l *loader) clauses(n *yaml.Node) Text {
	var parts []string
	switch {
	case is(n, yaml.MappingNode):
		for _, e := range l.members(n, "a sweep") {
			parts = append(parts, e.name+" in "+l.paramText(e.value).Value)
		}
	case is(n, yaml.SequenceNode):
		for _, item := range n.Content {
			parts = append(parts, l.clauses(item).Value)
		}
		names := slices.Sorted(slices.Values(clauseNames(strings.Join(parts, ", "))))
		if len(slices.Compact(names)) < len(names) && len(parts) > 1 {
			return Text{"[for " + strings.Join(parts, ", for ") + "]", l.offset(n)}
		}
	default:
		return l.text(n)
	}
	return Text{strings.Join(parts, ", "), l.offset(n)}
}

func (l *loader) comprehension(es entries) Text {
	n := es.get("for_each", "for")
	t := l.clauses(n)
	if t.Value = strings.TrimSpace(t.Value); n != nil && t.Value == "" {
		l.fail(n, "a sweep needs a clause such as 'k in 1,2,3'")
	}
	for _, key := range []string{"where", "order"} {
		if more := es.get(key); more != nil && n == nil {
			l.fail(more, "'%s' needs 'for_each'", key)
		} else if more != nil {
			t.Value += " " + key + " " + l.text(more).Value
		}
	}
	t.Value = strings.ReplaceAll(t.Value, "\n", " ")
	return t
}

// variables names those of every sweep and loop in the file.
func (l *loader) variables(root *yaml.Node) []string {
	var names []string
	visit := func(es entries) {
		names = append(names, clauseNames(strings.ReplaceAll(l.clauses(es.get("for_each", "for")).Value, "[for ", ""))...)
		if counter := es.get("counter"); counter != nil {
			names = append(names, counter.Value)
		}
	}
	top := l.members(root, "a workload")
	for _, e := range l.scenarios {
		walk(e.value, func(key, value *yaml.Node) { visit(entries{{key.Value, key, value}}) })
	}
	for _, e := range l.members(top.get("phases"), "'phases'") {
		visit(l.members(e.value, "a phase"))
	}
	return names
}
