package reader

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// implOverride names the file that implements a blueprint. For any other workload it is an override like the rest.
const implOverride = "impl"

// implementationAt reads the file that impl= names, from the working directory or else from beside the blueprint.
func (r *reader) implementationAt(path string) *yaml.Node {
	r.Overrides = maps.Clone(r.Overrides)
	delete(r.Overrides, implOverride)
	if _, err := r.ReadFile(filepath.Clean(path)); errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.plan.File), path)
	}
	root := r.include(plan.Text{Value: filepath.Clean(path), Offset: nowhere}, nil)
	if r.fault == nil && r.members(root, "a workload").get("implements") == nil {
		r.fail(root, "impl= names this file, but it has no 'implements'")
	}
	return root
}

// implement puts the ops of an implementation into the abstract ops of its blueprint. The blueprint says what is measured,
// so the implementation only adds to it.
func (r *reader) implement(blueprint, impl *yaml.Node) *yaml.Node {
	if r.fault != nil {
		return nil
	}
	base := r.members(blueprint, "a workload")
	if n := base.get("implements"); n != nil {
		r.fail(n, "a blueprint cannot implement another file")
	}
	own := r.onlyOr(impl, "an implementation", []string{"implements", "description", "params", "bindings", "phases"}, workloadDisplayKeys())
	own = slices.DeleteFunc(own, func(e entry) bool { return e.name == "implements" || isNull(e.value) })
	if phases := own.get("phases"); phases != nil && base.index("phases") < 0 {
		r.fail(phases, "the blueprint has no phases")
	}
	root := mapOf(blueprint, overlaid(base, own, func(under, over entry) *yaml.Node {
		switch over.name {
		case "params":
			return r.added(under, over)
		case "bindings":
			return inTurn(under.value, over.value)
		case "phases":
			return r.matched(under, over, "phase", r.implementPhase)
		}
		return under.value
	}))
	for _, op := range abstractOps(root) {
		if !r.implemented[op.value] {
			r.fail(op.key, "the implementation leaves out the abstract op '%s'", op.name)
		}
	}
	return root
}

func (r *reader) collide(under, over entry) *yaml.Node {
	r.fail(over.key, "the blueprint has '%s' already, and an implementation cannot change it", over.name)
	return under.value
}

// added joins two maps that may share no key.
func (r *reader) added(under, over entry) *yaml.Node {
	what := "'" + over.name + "'"
	return mapOf(under.value, overlaid(r.members(under.value, what), r.members(over.value, what), r.collide))
}

// matched joins two maps, the second of which may only have keys of the first.
func (r *reader) matched(under, over entry, kind string, both func(under, over entry) *yaml.Node) *yaml.Node {
	what := "'" + over.name + "' of a blueprint or its implementation"
	base := r.members(under.value, what)
	merged := overlaid(base, r.members(over.value, what), both)
	if len(merged) > len(base) {
		stray := merged[len(base)]
		r.fail(stray.key, "the blueprint has no %s '%s'%s", kind, stray.name, hint(stray.name, base.names()))
	}
	return mapOf(under.value, merged)
}

func (r *reader) implementPhase(slot, phase entry) *yaml.Node {
	base, own := r.members(slot.value, "a phase"), r.only(phase.value, "a phase of an implementation", "description", "ops")
	if base.get("ops") == nil {
		r.fail(phase.key, "the blueprint's phase '%s' has no ops of its own", phase.name)
		return slot.value
	}
	return mapOf(slot.value, overlaid(base, own, func(under, over entry) *yaml.Node {
		if over.name != "ops" {
			return under.value
		}
		return r.matched(under, over, "op", r.implementOp)
	}))
}

func (r *reader) implementOp(slot, op entry) *yaml.Node {
	if !isAbstract(slot.value) {
		r.fail(op.key, "the blueprint's op '%s' is not abstract", op.name)
		return slot.value
	}
	own := entries{{textField, &yaml.Node{Kind: yaml.ScalarNode, Value: textField, Line: op.key.Line, Column: op.key.Column}, op.value}}
	if op.value.Kind != yaml.ScalarNode || isNull(op.value) {
		own = r.members(op.value, "an op")
	}
	for _, e := range own {
		if slices.Contains([]string{"abstract", "if", "delay", "metrics"}, e.name) {
			r.fail(e.key, "'%s' belongs to the blueprint, not to its implementation", e.name)
		}
	}
	n := mapOf(op.value, overlaid(r.members(slot.value, "an op"), own, func(under, over entry) *yaml.Node {
		switch over.name {
		case "description":
			return under.value
		case "bindings", "result":
			return inTurn(under.value, over.value)
		case "tags":
			return mapOf(under.value, overlaid(r.members(under.value, "'tags'"), r.members(over.value, "'tags'"), r.sameTag))
		case "params", "capture", "op":
			return r.added(under, over)
		}
		return r.collide(under, over)
	}))
	r.implemented[n] = true
	return n
}

func (r *reader) sameTag(under, over entry) *yaml.Node {
	if under.value.Value != over.value.Value {
		return r.collide(under, over)
	}
	return under.value
}

func (es entries) names() []string {
	names := make([]string, len(es))
	for i, e := range es {
		names[i] = e.name
	}
	return names
}
