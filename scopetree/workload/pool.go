package workload

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// opSource is an op as it is written, with what its block gives it.
type opSource struct {
	name     string
	offset   int
	keys     entries
	tags     map[string]string
	bindings Text
	params   entries
}

// readPool reads the ops that are outside any phase.
func (l *loader) readPool(top entries) {
	tags := l.tags(nil, top.get("tags"))
	var blocks entries
	if n := top.get("blocks"); is(n, yaml.SequenceNode) {
		for i, item := range n.Content {
			blocks = append(blocks, entry{"block" + strconv.Itoa(i+1), item, item})
		}
	} else {
		blocks = l.members(n, "'blocks'")
	}
	for _, e := range blocks {
		es := l.only(e.value, "the block '"+e.name+"'", "name", "description", "ops", "tags", "bindings", "params")
		if name := es.get("name"); name != nil {
			e.name = l.text(name).Value
		}
		block := opSource{tags: l.tags(tags, es.get("tags")), bindings: l.bindings(es.get("bindings"))}
		block.tags["block"], block.params = e.name, l.opParams(es.get("params"))
		l.pool = append(l.pool, l.opSources(es.get("ops"), block)...)
	}
	tags["block"] = "block0"
	l.pool = append(l.pool, l.opSources(top.get("ops"), opSource{tags: tags})...)
}

func (l *loader) opParams(n *yaml.Node) entries {
	return l.onlyOr(n, "'params'", append(l.settingsOf(l.named), "adapter", "driver", "errors", "tries", "ratio", "batch"), l.allSettings())
}

// opSources reads ops given as a map, a list or one string.
func (l *loader) opSources(n *yaml.Node, block opSource) []opSource {
	var named entries
	if is(n, yaml.MappingNode) {
		named = l.members(n, "'ops'")
	} else {
		for i, item := range items(n) {
			e := entry{"stmt" + strconv.Itoa(i+1), item, item}
			if is(item, yaml.MappingNode) && len(item.Content) == 2 && !l.isFieldKey(item.Content[0].Value) {
				e = l.members(item, "an op")[0]
			}
			named = append(named, e)
		}
	}
	var sources []opSource
	for _, e := range named {
		s := block
		s.name, s.offset = e.name, l.offset(e.key)
		if is(e.value, yaml.MappingNode) && !isBareHole(e.value) {
			s.keys = l.members(e.value, "an op")
		} else {
			if l.text(e.value).Value == "" {
				l.fail(e.key, "the op '%s' is empty", e.name)
			}
			s.keys = entries{{textField, e.key, e.value}}
		}
		// An op that has its name already may have a column called "name".
		if name := s.keys.get("name"); name != nil && !strings.Contains(name.Value, "{") {
			s.name = l.text(name).Value
		}
		if s.name == "" {
			l.fail(e.key, "an op's name cannot be empty")
		}
		s.tags = l.tags(block.tags, s.keys.get("tags"))
		s.tags["name"], s.tags["op"] = s.name, s.name
		sources = append(sources, s)
	}
	return sources
}

// isFieldKey tells "- stmt: text" from "- name_of_op: text".
func (l *loader) isFieldKey(key string) bool {
	return key == "<<" || key == "op" || slices.ContainsFunc(l.fieldsOf(l.named), func(f FieldDeclaration) bool { return f.Alone && f.Name == key })
}

func (l *loader) tags(inherited map[string]string, n *yaml.Node) map[string]string {
	tags := map[string]string{}
	maps.Copy(tags, inherited)
	for _, e := range l.members(n, "'tags'") {
		tags[e.name] = l.text(e.value).Value
	}
	return tags
}

func (l *loader) filterText(n *yaml.Node) Text {
	if !is(n, yaml.MappingNode) {
		return l.text(n)
	}
	var terms []string
	for _, e := range l.members(n, "'tags'") {
		terms = append(terms, e.name+":"+l.text(e.value).Value)
	}
	return Text{strings.Join(terms, ","), l.offset(n)}
}

// selected keeps the ops that have every term of a filter. A term without a value asks only for the tag.
func (l *loader) selected(ops []opSource, filter Text) []opSource {
	ops = slices.Clone(ops)
	for term := range strings.SplitSeq(filter.Value, ",") {
		key, source, valued := strings.Cut(term, ":")
		if key, source = strings.TrimSpace(key), strings.Trim(source, ` '"`); key == "" {
			continue
		}
		if !strings.ContainsAny(source, "*+?[(|") {
			source = regexp.QuoteMeta(source)
		}
		pattern, err := regexp.Compile("^(?:" + source + ")$")
		if err != nil {
			l.failAt(filter.Offset, "in 'tags': %w", err)
			return nil
		}
		ops = slices.DeleteFunc(ops, func(op opSource) bool {
			value, has := op.tags[key]
			return !has || valued && !pattern.MatchString(value)
		})
	}
	return ops
}
