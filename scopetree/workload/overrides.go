package workload

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// phaseOverride finds <glob>.<key>=v and gives its name, or "". The phase's own name beats a glob.
func (l *loader) phaseOverride(phase, key string) (override string, value Text) {
	if text, ok := l.Overrides[phase+"."+key]; ok {
		return phase + "." + key, Text{text, nowhere}
	}
	for _, name := range sortedKeys(l.Overrides) {
		if glob, ok := strings.CutSuffix(name, "."+key); ok && globMatches(glob, phase) {
			if override != "" {
				l.failAt(nowhere, "the overrides '%s' and '%s' are ambiguous: both match the phase '%s'", override, name, phase)
			}
			override = name
		}
	}
	return override, Text{l.Overrides[override], nowhere}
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
func (l *loader) settable() []string {
	externs := slices.DeleteFunc(sortedKeys(l.externs), func(name string) bool { return slices.Contains(l.w.Captures, name) })
	return slices.Compact(slices.Sorted(slices.Values(append(externs, sortedKeys(l.declared)...))))
}

func (l *loader) checkOverrides(phased bool, used words) {
	known := slices.Concat(runKeys(), l.allSettings(), l.settable())
	for _, name := range sortedKeys(l.Overrides) {
		_, pinned := l.w.Pins[name]
		switch glob, key := splitOverride(name); {
		case l.templated[name] || pinned:
		case key != name && !slices.ContainsFunc(l.phaseNames, func(phase string) bool { return globMatches(glob, phase) }):
			l.failAt(nowhere, "the override '%s' matches no phase%s", name, hint(glob, l.phaseNames))
		case slices.Contains(known, key):
		case !slices.Contains(timeKeys(), key):
			l.failAt(nowhere, "unknown parameter '%s'%s", key, l.overrideHint(key))
		case phased && key == name && !used.holes[key]:
			l.failAt(nowhere, "'%s' belongs to a phase: write PHASE.%s=VALUE", key, key)
		}
	}
}

// overrideHint draws only on the adapters in use.
func (l *loader) overrideHint(key string) string {
	adapters, own := sortedKeys(l.inUse), slices.Concat(l.settable(), sortedKeys(l.templated))
	list := l.listSettings(adapters)
	if len(own) > 0 {
		list += "; the workload takes: " + strings.Join(own, ", ")
	}
	list += "; any run takes: " + strings.Join(runKeys(), ", ")
	return cmp.Or(nearest(key, slices.Concat(runKeys(), timeKeys(), l.settingsOf(adapters), own)), list)
}

// checkReach speaks up for each override that changes less than it seems to. The format allows a param, a setting or a
// key of the run to go unused, so these only get a warning.
func (l *loader) checkReach(phased bool) {
	var phases, bound, swept []string
	l.w.Root.visit(func(n *Node) {
		if n.Phase != nil {
			phases = append(phases, n.Phase.Name)
		} else if n.set == nil {
			bound = append(bound, n.binds()...)
		}
		if n.Loop != nil || n.ForEach.Value != "" {
			swept = append(swept, n.binds()...)
		}
	})
	phases = slices.Compact(slices.Sorted(slices.Values(phases)))
	allowed := slices.Concat(runKeys(), l.allSettings(), sortedKeys(l.declared))
	for _, name := range sortedKeys(l.Overrides) {
		_, key := splitOverride(name)
		_, pinned := l.w.Pins[name]
		switch why := l.whyIdle(name, phases, phased); {
		case l.templated[name] || name == "scenario" || key == "tags":
		case pinned && !slices.Contains(bound, name) && slices.Contains(slices.Concat(allowed, l.settable()), name):
			l.unpinned = append(l.unpinned, name)
		case pinned && !slices.Contains(bound, name):
			l.failAt(nowhere, "the override '%s' has no effect: the scenario runs no sweep or loop over it", name)
		case !pinned && slices.Contains(swept, name) && why != "": // The sweep hides the param, so it is what is meant.
			l.w.Pins[name] = l.Overrides[name]
		case !pinned && slices.Contains(swept, name):
			l.warnAt(nowhere, "the override '%s' sets the param, and pins no step of the sweep or loop of that name; rename one of them", name)
		case pinned || why == "":
		case slices.Contains(allowed, key):
			l.warnAt(nowhere, "the override '%s' %s", name, why)
		default:
			l.failAt(nowhere, "the override '%s' %s", name, why)
		}
	}
}

// whyIdle is empty if the override has its full effect on the phases that run.
func (l *loader) whyIdle(name string, phases []string, phased bool) string {
	in := func(uses map[use]bool) []string {
		return slices.DeleteFunc(slices.Clone(phases), func(phase string) bool { return !uses[use{phase, name}] })
	}
	_, isParam := l.w.params[name]
	switch glob, key := splitOverride(name); {
	case isParam && (l.reads(l.w.Root, name) || l.listed[name]) || len(in(l.pasted)) > 0: // The file says where its params go.
		return ""
	case name == "cycles" && phased:
		return "has no effect, since each phase has its own" + phaseForm(key, phases)
	case len(in(l.beaten)) > 0:
		return "loses to the file's own value in " + phaseList(in(l.beaten)) + phaseForm(key, in(l.beaten))
	case len(in(l.taken)) > 0:
		return ""
	case key != name && !slices.ContainsFunc(phases, func(phase string) bool { return globMatches(glob, phase) }):
		return "has no effect: the scenario runs only " + phaseList(phases)
	case slices.Contains(l.allSettings(), key) && !slices.Contains(l.settable(), key):
		return "has no effect: no op uses it" + l.listSettings(sortedKeys(l.inUse))
	case key != name && slices.Contains(l.settable(), key):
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
