package workload

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

func clauseNames(sweep string) []string { return outline.OfSweep(sweep).Names() }

// clauses reads the string, map or list form of a sweep.
func (l *loader) clauses(n *yaml.Node) Text {
	var parts []string
	switch {
	case is(n, yaml.MappingNode):
		for _, e := range l.members(n, "a sweep") {
			parts = append(parts, e.name+" in "+l.sweepSource(e))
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
	t.Value = l.keepSpelling(t.Value)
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
		names = append(names, clauseNames(l.clauses(es.get("for_each", "for")).Value)...)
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

// tokens splits a list as a sweep splits a text.
func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

// sweepSource gives the source for a member of a sweep's map. If an item is in quotes, all are text.
func (l *loader) sweepSource(e entry) string {
	isNumeral := numberIn(e.value.Value) != nil
	isText := func(n *yaml.Node) bool {
		return isQuoted(n) && !outline.IsString(n.Value) && (n.Value == "" || namedHole.FindString(n.Value) != n.Value)
	}
	if !is(e.value, yaml.SequenceNode) && !isNumeral || !slices.ContainsFunc(items(e.value), isText) {
		return l.paramText(e.value).Value
	}
	var texts, sources []string
	for _, item := range items(e.value) {
		text, filled := l.polydatString(l.text(item))
		if texts = append(texts, text); outline.IsString(item.Value) {
			text = item.Value
		} else if !filled {
			text = exactString(text)
		}
		sources = append(sources, text)
	}
	l.noteSweptTexts(e.name, texts)
	return "[" + strings.Join(sources, ", ") + "]"
}

// exactString makes a Polydat string in which nothing is filled in. Doubled braces are undone only in one that has a hole.
func exactString(text string) string {
	if strings.ContainsAny(text, "{}") {
		return quote(doubleBraces(text) + `{""}`)
	}
	return quote(text)
}

// keepSpelling rewrites the sources that Polydat would read as numbers, though they are text: a list of digits of which
// some have a leading zero, and a param that is such a list or has its items in quotes.
func (l *loader) keepSpelling(sweep string) string {
	for _, c := range slices.Backward(outline.OfSweep(sweep).Clauses) {
		texts := tokens(c.Source)
		param := strings.TrimSuffix(strings.TrimPrefix(c.Source, "{"), "}")
		_, isParam := l.w.params[param]
		if isParam {
			texts = l.itemsOf(param)
		}
		if slices.ContainsFunc(c.Names, IsSecretName) {
			for _, text := range texts {
				l.noteSweptSecret(strings.Trim(text, `"'[]()`))
			}
		}
		switch {
		case len(c.Names) != 1:
			continue
		case len(texts) > 0 && !slices.ContainsFunc(texts, func(text string) bool { return !isSwitchWord(text) }):
			l.w.sweptNumerals[c.Names[0]] = "bool"
			continue
		case isParam && l.keepsItems(param, texts):
			l.listed[param] = true
		case isParam || !slices.ContainsFunc(texts, leadingZero.MatchString) || numeralType(texts) == "":
			continue
		}
		l.noteSweptTexts(c.Names[0], texts)
		sources := make([]string, len(texts))
		for i, text := range texts {
			sources[i] = exactString(text)
		}
		sweep = sweep[:c.Offset] + "[" + strings.Join(sources, ", ") + "]" + sweep[c.Offset+len(c.Source):]
	}
	return sweep
}

// itemsOf gives the values that a sweep over a param takes.
func (l *loader) itemsOf(param string) []string {
	if _, overridden := l.Overrides[param]; !overridden && l.lists[param] != nil {
		return l.lists[param]
	}
	return tokens(l.run[param].Value)
}

// keepsItems reports whether a param's items must stay text, and whether it is surely the wire that its name means.
func (l *loader) keepsItems(param string, texts []string) bool {
	if l.rebound[param] || len(texts) == 0 ||
		slices.ContainsFunc(sortedKeys(l.Overrides), func(name string) bool { return strings.HasSuffix(name, "."+param) }) {
		return false
	}
	_, isText := l.w.params[param].(string)
	return l.lists[param] != nil || isText && slices.ContainsFunc(texts, losesSpelling)
}

// noteSweptTexts lets a variable whose texts all spell numbers serve as a number too.
func (l *loader) noteSweptTexts(name string, texts []string) {
	l.swept[name] = append(l.swept[name], texts...)
	if kind := numeralType(l.swept[name]); kind != "" {
		l.swept[name] = slices.Compact(slices.Sorted(slices.Values(l.swept[name])))
		l.w.sweptNumerals[name] = kind
	} else {
		l.swept[name] = []string{""}
		delete(l.w.sweptNumerals, name)
	}
}
