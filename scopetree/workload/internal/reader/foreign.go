package reader

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// isUnsupported spots the keys of an op that mean something in nmbrs, and so must not pass for a driver's fields.
func isUnsupported(key string) bool {
	return slices.Contains([]string{
		"daemon", "daemon_cancel_grace_ms", "while", "traverse", "wrappers", "start-timers", "stop-timers", "poll_interval_ms", "poll_metric_name",
	}, key)
}

// isUnsupportedBesideText spots more of them, which are also likely names of columns. They pass for columns in an op that
// has no statement, and so is nothing but its columns.
func isUnsupportedBesideText(key string) bool {
	return slices.Contains([]string{
		"rate", "space", "instrument", "strict", "timeout_ms", "emit", "batch", "max_batch_size", "batchtype",
		"ops", "operations", "statement", "statements",
	}, key)
}

// withAdapterParam reads a top-level 'adapter' as the param of that name.
func (r *reader) withAdapterParam(root *yaml.Node) *yaml.Node {
	top := r.members(root, "a workload")
	at := top.index("adapter")
	if at < 0 {
		return root
	}
	adapter, params := top[at], r.members(top.get("params"), "'params'")
	if params.index("adapter") >= 0 {
		r.fail(adapter.key, "'adapter' is given here and under 'params'")
	}
	key := &yaml.Node{Kind: yaml.ScalarNode, Value: "params", Line: adapter.key.Line, Column: adapter.key.Column}
	return mapOf(root, overlaid(slices.Delete(top, at, at+1), entries{{key.Value, key, mapOf(key, append(params, adapter))}}, replace))
}

// batchField gives the size of a batch that stands under 'params', for an adapter that takes it as a field.
func batchField(declared plan.Declaration, fields entries, params ...entries) entries {
	given := slices.Concat(params...)
	if at := given.index("batch"); at >= 0 && fields.index("batch") < 0 &&
		slices.ContainsFunc(declared.Fields, func(f plan.FieldDeclaration) bool { return f.Name == "batch" }) {
		return entries{given[at]}
	}
	return nil
}
