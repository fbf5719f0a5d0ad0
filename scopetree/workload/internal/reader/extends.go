package reader

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// extended merges a document into the one that it extends, if there is one.
func (r *reader) extended(root *yaml.Node, chain []string) *yaml.Node {
	if r.fault != nil {
		return nil
	}
	own := r.members(root, "a workload")
	at := own.index("extends")
	if at < 0 {
		return root
	}
	parent := r.include(r.pathIn(own[at].value, "extends"), chain)
	if r.fault != nil {
		return nil
	}
	return mapOf(root, overlaid(r.members(parent, "a workload"), slices.Delete(own, at, at+1), r.inherit))
}

// inherit gives the value of a top-level key that a file and its parent both have.
func (r *reader) inherit(parent, child entry) *yaml.Node {
	maps := is(parent.value, yaml.MappingNode) && is(child.value, yaml.MappingNode)
	byName := slices.Contains([]string{"params", "tags", "bindings", "tables", "scenarios", "phases", "blocks", "ops"}, child.name)
	switch {
	case byName && isNull(child.value):
		return parent.value
	case byName && maps:
		what := "'" + child.name + "'"
		return mapOf(child.value, overlaid(r.members(parent.value, what), r.members(child.value, what), replace))
	case child.name == "bindings":
		return inTurn(parent.value, child.value)
	}
	return child.value
}

func replace(_, over entry) *yaml.Node { return over.value }

// overlaid has the members of two maps. One that both have keeps its place in the first, and gets its value from both.
func overlaid(under, over entries, both func(under, over entry) *yaml.Node) entries {
	merged, places := slices.Clone(under), make(map[string]int, len(under))
	for i, e := range under {
		places[e.name] = i
	}
	for _, e := range over {
		if i, ok := places[e.name]; ok {
			merged[i] = entry{e.name, e.key, both(under[i], e)}
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// mapOf makes a map that stands where another node does.
func mapOf(at *yaml.Node, es entries) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Line: at.Line, Column: at.Column}
	for _, e := range es {
		n.Content = append(n.Content, e.key, e.value)
	}
	return n
}

// inTurnTag marks a list that inTurn has made.
const inTurnTag = "in turn"

func isInTurn(n *yaml.Node) bool { return n != nil && n.Tag == inTurnTag }

// inTurn makes a list of two pieces of Polydat, which is read as one.
func inTurn(first, second *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: inTurnTag, Line: first.Line, Column: first.Column, Content: []*yaml.Node{first, second}}
}

func (es entries) index(name string) int {
	return slices.IndexFunc(es, func(e entry) bool { return e.name == name })
}
