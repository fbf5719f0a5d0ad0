package reader

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// phaseOverride finds <glob>.<key>=v and gives its name, or "". The phase's own name beats a glob.
func (r *reader) phaseOverride(phase, key string) (override string, value plan.Text) {
	if text, ok := r.Overrides[phase+"."+key]; ok {
		return phase + "." + key, plan.Text{Value: text, Offset: nowhere}
	}
	for _, name := range sortedKeys(r.Overrides) {
		if glob, ok := strings.CutSuffix(name, "."+key); ok && globMatches(glob, phase) {
			if override != "" {
				r.failAt(nowhere, "the overrides '%s' and '%s' are ambiguous: both match the phase '%s'", override, name, phase)
			}
			override = name
		}
	}
	return override, plan.Text{Value: r.Overrides[override], Offset: nowhere}
}

func globMatches(glob, name string) bool {
	matched, err := path.Match(glob, name)
	return glob == name || matched && err == nil
}

// splitOverride parts PHASE.KEY. The glob is empty for an override of the whole run.
func splitOverride(name string) (glob, key string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// settable names the params, and the externs that no reply writes.
func (r *reader) settable() []string {
	return r.settableAmong(slices.Concat(sortedKeys(r.externs), sortedKeys(r.declared)))
}

// setByPhase names those of them that an override sets for some phase.
func (r *reader) setByPhase() []string {
	var keys []string
	for name := range r.Overrides {
		if _, key := splitOverride(name); key != name {
			keys = append(keys, key)
		}
	}
	return r.settableAmong(keys)
}

func (r *reader) settableAmong(names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		_, isParam := r.declared[name]
		_, isExtern := r.externs[name]
		return !isParam && (!isExtern || slices.Contains(r.plan.Captures, name))
	})
}

func (r *reader) checkOverrides(phased bool, used words) {
	known := slices.Concat(runKeys(), r.allSettings, r.settable())
	for _, name := range sortedKeys(r.Overrides) {
		_, pinned := r.plan.Pins[name]
		switch glob, key := splitOverride(name); {
		case r.templated[name] || pinned:
		case key != name && !slices.ContainsFunc(r.phaseNames, func(phase string) bool { return globMatches(glob, phase) }):
			r.failAt(nowhere, "the override '%s' matches no phase%s", name, hint(glob, r.phaseNames))
		case slices.Contains(known, key) || r.hasOuterValue(name) || name == seedParam:
		case used.bare[name] && !r.rebound[name] && !slices.Contains(timeKeys(), key):
			r.failUnlessHosted(nowhere, "unknown parameter '%s'%s", key, r.overrideHint(key))
		case !slices.Contains(timeKeys(), key):
			r.failAt(nowhere, "unknown parameter '%s'%s", key, r.overrideHint(key))
		case phased && key == name && !used.holes[key]:
			r.failAt(nowhere, "'%s' belongs to a phase: write PHASE.%s=VALUE", key, key)
		}
	}
}

// overrideHint draws only on the adapters in use.
func (r *reader) overrideHint(key string) string {
	adapters, own := sortedKeys(r.inUse), slices.Concat(r.settable(), sortedKeys(r.templated))
	list := r.listSettings(adapters)
	if len(own) > 0 {
		list += "; the workload takes: " + strings.Join(own, ", ")
	}
	list += "; any run takes: " + strings.Join(runKeys(), ", ")
	return cmp.Or(nearest(key, slices.Concat(runKeys(), timeKeys(), r.settingsOf(adapters), own)), list)
}

// checkOverridesApply speaks up for each override that changes less than it seems to. The format allows a param, a setting or a
// key of the run to go unused, so these only get a warning.
func (r *reader) checkOverridesApply(phased bool) {
	var phases, bound, swept []string
	for _, n := range r.plan.Root.All() {
		if n.Phase != nil {
			phases = append(phases, n.Phase.Name)
		} else if n.Set == nil {
			bound = append(bound, boundBy(n)...)
		}
		if n.Loop != nil || n.ForEach.Value != "" {
			swept = append(swept, boundBy(n)...)
		}
	}
	phases = slices.Compact(slices.Sorted(slices.Values(phases)))
	allowed := slices.Concat(runKeys(), r.allSettings, sortedKeys(r.declared))
	for _, name := range sortedKeys(r.Overrides) {
		_, key := splitOverride(name)
		_, pinned := r.plan.Pins[name]
		switch why := r.whyIdle(name, phases, phased); {
		case r.templated[name] || name == "scenario" || key == "tags":
		case pinned && !slices.Contains(bound, name) && slices.Contains(slices.Concat(allowed, r.settable()), name):
			r.unpinned = append(r.unpinned, name)
		case pinned && !slices.Contains(bound, name):
			r.failAt(nowhere, "the override '%s' has no effect: the scenario runs no sweep or loop over it", name)
		case !pinned && slices.Contains(swept, name) && why != "": // The sweep hides the param, so it is what is meant.
			r.plan.Pins[name] = r.Overrides[name]
		case !pinned && slices.Contains(swept, name):
			r.warnAt(nowhere, "the override '%s' sets the param, and pins no step of the sweep or loop of that name; rename one of them", name)
		case pinned || why == "":
		case slices.Contains(allowed, key):
			r.warnAt(nowhere, "the override '%s' %s", name, why)
		default:
			r.failAt(nowhere, "the override '%s' %s", name, why)
		}
	}
}

// whyIdle is empty if the override has its full effect on the phases that run.
func (r *reader) whyIdle(name string, phases []string, phased bool) string {
	in := func(uses map[use]bool) []string {
		return slices.DeleteFunc(slices.Clone(phases), func(phase string) bool { return !uses[use{phase, name}] })
	}
	_, isParam := r.plan.Params[name]
	switch glob, key := splitOverride(name); {
	case isParam && (r.reads(r.plan.Root, name) || r.listed[name]) || len(in(r.pasted)) > 0: // The file says where its params go.
		return ""
	case isParam && name == seedParam:
		return ""
	case name == "cycles" && phased:
		return "has no effect, since each phase has its own" + phaseForm(key, phases)
	case len(in(r.outranked)) > 0:
		return "loses to the file's own value in " + phaseList(in(r.outranked)) + phaseForm(key, in(r.outranked))
	case len(in(r.applied)) > 0:
		return ""
	case key != name && !slices.ContainsFunc(phases, func(phase string) bool { return globMatches(glob, phase) }):
		return "has no effect: the scenario runs only " + phaseList(phases)
	case slices.Contains(r.allSettings, key) && !slices.Contains(r.settable(), key):
		return "has no effect: no op uses it" + r.listSettings(sortedKeys(r.inUse))
	case key != name && slices.Contains(r.settable(), key):
		return "has no effect: the phase itself does not read '" + key + "'; for the bindings around it, write " + key + "=VALUE"
	}
	return "has no effect: nothing in the scenario reads it, or another value takes its place"
}

func phaseList(phases []string) string {
	if len(phases) == 1 {
		return "the phase '" + phases[0] + "'"
	}
	return "the phases '" + strings.Join(phases, "', '") + "'"
}

func phaseForm(key string, phases []string) string {
	if len(phases) == 1 {
		return ": write " + phases[0] + "." + key + "=VALUE"
	}
	return ": write PHASE." + key + "=VALUE, or '*." + key + "=VALUE' for every phase"
}

// hasOuterValue reports whether a name is a wire of the host or a top-level shared wire. An override may set either.
func (r *reader) hasOuterValue(name string) bool {
	_, hosted := r.hostWires[name]
	return hosted || r.shared[name]
}
