package reader

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// isAbstract spots an op whose 'abstract' is a map. A field of that name, as in the body of a request, holds text.
func isAbstract(op *yaml.Node) bool {
	if op.Kind != yaml.MappingNode {
		return false
	}
	for pair := range slices.Chunk(op.Content, 2) {
		if pair[0].Value == "abstract" {
			return pair[1].Kind == yaml.MappingNode && !isBareHole(pair[1])
		}
	}
	return false
}

// abstractOps lists the abstract ops of a document.
func abstractOps(root *yaml.Node) (ops entries) {
	walk(withoutTables(root), func(key, value *yaml.Node) {
		if key.Value != "ops" || value.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(value.Content, 2) {
			if isAbstract(pair[1]) {
				ops = append(ops, entry{pair[0].Value, pair[0], pair[1]})
			}
		}
	})
	return ops
}

// contract is what an abstract op says of its implementation: the wires that it may read, and those that it must write.
type contract struct{ needs, delivers entries }

func (r *reader) contractOf(op entries) contract {
	es := r.only(op.get("abstract"), "'abstract'", "needs", "yields", "results")
	return contract{
		needs:    r.members(es.get("needs"), "'needs'"),
		delivers: slices.Concat(r.members(es.get("yields"), "'yields'"), r.members(es.get("results"), "'results'")),
	}
}

// noteContracts counts the names in the contracts as wires that are read.
func (r *reader) noteContracts(root *yaml.Node, used words) {
	for _, op := range abstractOps(root) {
		c := r.contractOf(r.members(op.value, "an op"))
		for _, e := range c.needs {
			used.bare[e.name] = true
		}
		for _, e := range c.delivers {
			r.known[e.name], r.outerReads = true, append(r.outerReads, e.name)
		}
	}
}

// checkContract holds an op to its 'abstract'. One that still lacks its implementation gets the wires that it promises.
func (r *reader) checkContract(op *plan.Op, s opSource) {
	c := r.contractOf(s.keys)
	for _, e := range slices.Concat(c.needs, c.delivers) {
		keyword := r.text(e.value)
		if keyword.Value == "String" { // This is nmbrs's name for it.
			keyword.Value = "str"
		}
		if !stanza.IsType(keyword.Value) {
			r.fail(e.key, "'%s' needs a type, such as u64, f64, str, bool or vec_f32, not '%s'", e.name, keyword.Value)
		}
		op.Contract = append(op.Contract, plan.TypedWire{Name: e.name, Type: keyword})
	}
	for _, e := range c.needs {
		if !r.isWire(e.name) {
			r.failUnlessHosted(r.offset(e.key), "the op '%s' needs '%s', which is no param or binding%s", op.Name, e.name, r.nearWire(e.name))
		}
	}
	for _, e := range c.delivers {
		switch {
		case slices.ContainsFunc(op.AllCaptures(), func(c plan.Capture) bool { return c.Wire == e.name }):
		case slices.Contains(r.outlineOf(op.Result.Value).Names(), e.name):
		case op.Abstract:
			op.Captures = append(op.Captures, plan.Capture{Wire: r.wireName(r.text(e.key)), Offset: r.offset(e.key)})
		default:
			r.failAt(op.Offset, "the blueprint says that the op '%s' gives '%s', but it has no capture or result of that name", op.Name, e.name)
		}
	}
}
