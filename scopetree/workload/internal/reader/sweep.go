package reader

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

func clauseNames(sweep string) []string { return outline.OfSweep(sweep).Names() }

// clauses reads the string, map or list form of a sweep.
func (r *reader) clauses(n *yaml.Node) plan.Text {
	var parts []string
	switch {
	case is(n, yaml.MappingNode):
		for _, e := range r.members(n, "a sweep") {
			parts = append(parts, e.name+" in "+r.sweepSource(e))
		}
	case is(n, yaml.SequenceNode):
		for _, item := range n.Content {
			parts = append(parts, r.clauses(item).Value)
		}
		names := slices.Sorted(slices.Values(clauseNames(strings.Join(parts, ", "))))
		if len(slices.Compact(names)) < len(names) && len(parts) > 1 {
			return plan.Text{Value: "[for " + strings.Join(parts, ", for ") + "]", Offset: r.offset(n)}
		}
	default:
		return r.text(n)
	}
	return plan.Text{Value: strings.Join(parts, ", "), Offset: r.offset(n)}
}

func (r *reader) comprehension(es entries) plan.Text {
	n := es.get("for_each", "for")
	t := r.clauses(n)
	if t.Value = strings.TrimSpace(t.Value); n != nil && t.Value == "" {
		r.fail(n, "a sweep needs a clause such as 'k in 1,2,3'")
	}
	t.Value = r.keepSpelling(t.Value)
	for _, key := range []string{"where", "order"} {
		if more := es.get(key); more != nil && n == nil {
			r.fail(more, "'%s' needs 'for_each'", key)
		} else if more != nil {
			t.Value += " " + key + " " + r.text(more).Value
		}
	}
	t.Value = strings.ReplaceAll(t.Value, "\n", " ")
	return t
}

// variables names those of every sweep and loop in the file.
func (r *reader) variables(root *yaml.Node) []string {
	var names []string
	visit := func(es entries) {
		names = append(names, clauseNames(r.clauses(es.get("for_each", "for")).Value)...)
		if counter := es.get("counter"); counter != nil {
			names = append(names, counter.Value)
		}
	}
	top := r.members(root, "a workload")
	for _, e := range r.scenarios {
		walk(e.value, func(key, value *yaml.Node) { visit(entries{{key.Value, key, value}}) })
	}
	for _, e := range r.members(top.get("phases"), "'phases'") {
		visit(r.members(e.value, "a phase"))
	}
	return names
}

// tokens splits a list as a sweep splits a text.
func tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

// sweepSource gives the source for a member of a sweep's map. If an item is in quotes, all are text.
func (r *reader) sweepSource(e entry) string {
	isNumeral := numberIn(e.value.Value) != nil
	isText := func(n *yaml.Node) bool {
		return isQuoted(n) && !outline.IsString(n.Value) && (n.Value == "" || namedHole.FindString(n.Value) != n.Value)
	}
	if !is(e.value, yaml.SequenceNode) && !isNumeral || !slices.ContainsFunc(items(e.value), isText) {
		return r.paramText(e.value).Value
	}
	var texts, sources []string
	for _, item := range items(e.value) {
		text, filled := r.polydatString(r.text(item))
		if texts = append(texts, text); outline.IsString(item.Value) {
			text = item.Value
		} else if !filled {
			text = exactString(text)
		}
		sources = append(sources, text)
	}
	r.noteSweptTexts(e.name, texts)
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
func (r *reader) keepSpelling(sweep string) string {
	for _, c := range slices.Backward(outline.OfSweep(sweep).Clauses) {
		texts := tokens(c.Source)
		param := strings.TrimSuffix(strings.TrimPrefix(c.Source, "{"), "}")
		_, isParam := r.plan.Params[param]
		if isParam {
			texts = r.itemsOf(param)
		}
		if slices.ContainsFunc(c.Names, secret.IsName) {
			for _, text := range texts {
				r.noteSweptSecret(strings.Trim(text, `"'[]()`))
			}
		}
		switch {
		case len(c.Names) != 1:
			continue
		case len(texts) > 0 && !slices.ContainsFunc(texts, func(text string) bool { return !isSwitchWord(text) }):
			r.plan.SweptNumerals[c.Names[0]] = "bool"
			continue
		case isParam && r.keepsItems(param, texts):
			r.listed[param] = true
		case isParam || !slices.ContainsFunc(texts, leadingZero.MatchString) || numeralType(texts) == "":
			continue
		}
		r.noteSweptTexts(c.Names[0], texts)
		sources := make([]string, len(texts))
		for i, text := range texts {
			sources[i] = exactString(text)
		}
		sweep = sweep[:c.Offset] + "[" + strings.Join(sources, ", ") + "]" + sweep[c.Offset+len(c.Source):]
	}
	return sweep
}

// itemsOf gives the values that a sweep over a param takes.
func (r *reader) itemsOf(param string) []string {
	if _, overridden := r.Overrides[param]; !overridden && r.lists[param] != nil {
		return r.lists[param]
	}
	return tokens(r.run[param].Value)
}

// keepsItems reports whether a param's items must stay text, and whether it is surely the wire that its name means.
func (r *reader) keepsItems(param string, texts []string) bool {
	if r.rebound[param] || len(texts) == 0 ||
		slices.ContainsFunc(sortedKeys(r.Overrides), func(name string) bool { return strings.HasSuffix(name, "."+param) }) {
		return false
	}
	_, isText := r.plan.Params[param].(string)
	return r.lists[param] != nil || isText && slices.ContainsFunc(texts, losesSpelling)
}

// noteSweptTexts lets a variable whose texts all spell numbers serve as a number too.
func (r *reader) noteSweptTexts(name string, texts []string) {
	r.swept[name] = append(r.swept[name], texts...)
	if kind := numeralType(r.swept[name]); kind != "" {
		r.swept[name] = slices.Compact(slices.Sorted(slices.Values(r.swept[name])))
		r.plan.SweptNumerals[name] = kind
	} else {
		r.swept[name] = []string{""}
		delete(r.plan.SweptNumerals, name)
	}
}
