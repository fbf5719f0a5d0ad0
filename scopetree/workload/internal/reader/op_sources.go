package reader

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// opSource is an op as it is written, with what its block gives it.
type opSource struct {
	name     string
	offset   int
	keys     entries
	tags     map[string]string
	bindings plan.Text
	params   entries
	// implemented says that it is an abstract op, joined with its implementation.
	implemented bool
	// awaitedTags is as in [plan.Op].
	awaitedTags string
}

// readUnphasedOps reads the ops that are outside any phase.
func (r *reader) readUnphasedOps(top entries) {
	tags := r.tags(nil, top.get("tags"))
	var blocks entries
	if n := top.get("blocks"); is(n, yaml.SequenceNode) {
		for i, item := range n.Content {
			blocks = append(blocks, entry{"block" + strconv.Itoa(i+1), item, item})
		}
	} else {
		blocks = r.members(n, "'blocks'")
	}
	for _, e := range blocks {
		es := r.only(e.value, "the block '"+e.name+"'", "name", "description", "ops", "tags", "bindings", "params")
		if name := es.get("name"); name != nil {
			e.name = r.text(name).Value
		}
		block := opSource{tags: r.tags(tags, es.get("tags")), bindings: r.bindings(es.get("bindings"))}
		block.tags["block"], block.params = e.name, r.opParams(es.get("params"), blockKeys()...)
		r.unphased = append(r.unphased, r.opSources(es.get("ops"), block)...)
	}
	tags["block"] = "block0"
	r.unphased = append(r.unphased, r.opSources(top.get("ops"), opSource{tags: tags})...)
}

func (r *reader) opParams(n *yaml.Node, more ...string) entries {
	return r.onlyOr(n, "'params'",
		slices.Concat(r.settingsOf(r.named), more, []string{"adapter", "driver", "errors", "tries", "ratio", "batch"}), r.allSettings)
}

// opSources reads ops given as a map, a list or one string.
func (r *reader) opSources(n *yaml.Node, block opSource) []opSource {
	var named entries
	if is(n, yaml.MappingNode) {
		named = r.members(n, "'ops'")
	} else {
		for i, item := range items(n) {
			e := entry{"stmt" + strconv.Itoa(i+1), item, item}
			if is(item, yaml.MappingNode) && len(item.Content) == 2 && !r.isFieldKey(item.Content[0].Value) {
				e = r.members(item, "an op")[0]
			}
			named = append(named, e)
		}
	}
	var sources []opSource
	for _, e := range named {
		s := block
		s.name, s.offset, s.implemented = e.name, r.offset(e.key), r.implemented[e.value]
		if is(e.value, yaml.MappingNode) && !isBareHole(e.value) {
			s.keys = r.members(e.value, "an op")
		} else {
			if r.text(e.value).Value == "" {
				r.fail(e.key, "the op '%s' is empty", e.name)
			}
			s.keys = entries{{textField, e.key, e.value}}
		}
		// An op that has its name already may have a column called "name".
		if name := s.keys.get("name"); name != nil && !strings.Contains(name.Value, "{") {
			s.name = r.text(name).Value
		}
		if s.name == "" {
			r.fail(e.key, "an op's name cannot be empty")
		}
		s.tags = r.tags(block.tags, s.keys.get("tags"))
		s.tags["name"], s.tags["op"] = s.name, s.name
		sources = append(sources, s)
	}
	return sources
}

// isFieldKey tells "- stmt: text" from "- name_of_op: text".
func (r *reader) isFieldKey(key string) bool {
	return key == "<<" || key == "op" || slices.ContainsFunc(r.fieldsOf(r.named), func(f plan.FieldDeclaration) bool { return f.Alone && f.Name == key })
}

func (r *reader) tags(inherited map[string]string, n *yaml.Node) map[string]string {
	tags := map[string]string{}
	maps.Copy(tags, inherited)
	for _, e := range r.members(n, "'tags'") {
		tags[e.name] = r.text(e.value).Value
	}
	return tags
}

func (r *reader) filterText(n *yaml.Node) plan.Text {
	if !is(n, yaml.MappingNode) {
		return r.text(n)
	}
	var terms []string
	for _, e := range r.members(n, "'tags'") {
		terms = append(terms, e.name+":"+r.text(e.value).Value)
	}
	return plan.Text{Value: strings.Join(terms, ","), Offset: r.offset(n)}
}

// selected keeps the ops that have every term of a filter. A term without a value asks only for the tag.
func (r *reader) selected(ops []opSource, filter plan.Text) []opSource {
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
			r.failAt(filter.Offset, "in 'tags': %w", err)
			return nil
		}
		ops = slices.DeleteFunc(ops, func(op opSource) bool {
			value, has := op.tags[key]
			return !has || valued && !pattern.MatchString(value)
		})
	}
	return ops
}
