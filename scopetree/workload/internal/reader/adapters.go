package reader

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func (r *reader) settingsOf(adapters []string) []string {
	var names []string
	for _, adapter := range adapters {
		names = append(names, r.Declarations[adapter].Settings...)
	}
	return names
}

func isAdapterKey(key string) bool { return key == "adapter" || key == "driver" }

// adaptersIn gives the text of each 'adapter' beneath a node.
func adaptersIn(n *yaml.Node) []string {
	var names []string
	walk(n, func(key, value *yaml.Node) {
		if isAdapterKey(key.Value) {
			names = append(names, value.Value)
		}
	})
	return names
}

// adaptersNamed tells the adapters before any op is read, which is good enough for hints.
func (r *reader) adaptersNamed(root *yaml.Node) []string {
	names := adaptersIn(root)
	for _, key := range sortedKeys(r.run) {
		if isAdapterKey(key) || slices.Contains(names, "{"+key+"}") {
			names = append(names, r.run[key].Value)
		}
	}
	if names == nil {
		return []string{defaultAdapter}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (r *reader) likelyAdapters(phase *yaml.Node) []string {
	if own := adaptersIn(phase); own != nil && !slices.ContainsFunc(own, namedHole.MatchString) {
		return own
	}
	return r.named
}

// idleSettings picks out the settings that none of the adapters takes.
func (r *reader) idleSettings(es entries, adapters []string) entries {
	return slices.DeleteFunc(slices.Clone(es), func(e entry) bool {
		return !slices.Contains(r.allSettings, e.name) || slices.Contains(r.settingsOf(adapters), e.name)
	})
}

func (r *reader) idleSetting(name, what string, adapters []string) string {
	owners := slices.DeleteFunc(sortedKeys(r.Declarations), func(adapter string) bool {
		return !slices.Contains(r.Declarations[adapter].Settings, name)
	})
	text := "'" + name + "' is a setting of the " + strings.Join(owners, " or ") + " adapter, which " + what + " does not use"
	if name == "header" && slices.ContainsFunc(r.fieldsOf(adapters), func(f plan.FieldDeclaration) bool { return f.Name == "headers" }) {
		return text + headersHint
	}
	return text + r.listSettings(adapters)
}

// listSettings ends a message with what each adapter takes.
func (r *reader) listSettings(adapters []string) string {
	var text strings.Builder
	for _, adapter := range adapters {
		if settings := r.Declarations[adapter].Settings; len(settings) > 0 {
			text.WriteString("; the " + adapter + " adapter takes: " + strings.Join(settings, ", "))
		}
	}
	return text.String()
}

// checkPhaseSettings refuses a setting that none of the phase's ops takes. It only warns if another run may give the
// phase other adapters, or if the setting is merged in from a map that other phases share.
func (r *reader) checkPhaseSettings(n *yaml.Node, ls layers, p *plan.Phase) {
	var adapters []string
	for _, op := range p.Ops {
		adapters = append(adapters, op.Adapter)
	}
	adapters = slices.Compact(slices.Sorted(slices.Values(adapters)))
	varies := ls.maps[0].get("tags") != nil || slices.ContainsFunc(adaptersIn(n), namedHole.MatchString)
	for _, key := range []string{"adapter", "driver", "tags"} {
		varies = varies || r.applied[use{p.Name, key}]
		if override, _ := r.phaseOverride(p.Name, key); override != "" {
			varies = true
		}
	}
	for _, e := range r.idleSettings(slices.Concat(ls.maps...), adapters) {
		say := r.failAt
		if varies || !slices.Contains(n.Content, e.key) {
			say = r.warnAt
		}
		say(r.offset(e.key), "%s", r.idleSetting(e.name, "the phase '"+p.Name+"'", adapters))
	}
}
