package reader

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const envPrefix = "env:"

// seedParam is read by every rand, even in a module of another file, so a workload need not name it.
const seedParam = "seed"

var (
	templateCall = regexp.MustCompile(`TEMPLATE\(\s*([\w.-]+)\s*(,((?:[^()\n]|\([^()\n]*\))*))?\)`)
	identifier   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	namedHole    = regexp.MustCompile(`\{[A-Za-z_]\w*\}`)
)

// runKeys may be given as params or overrides for every phase. A phase's own value wins.
func runKeys() []string {
	return []string{"scenario", "cycles", "concurrency", "rate", "adapter", "driver", "seq", "errors", "tries", "tags"}
}

// timeKeys belong to one phase: a set-up phase must not repeat for the length of the main one.
func timeKeys() []string { return []string{"duration", "warmup", "grace", "start"} }

// isSetting reports whether a name is that of a setting of the run, of a phase, or of an adapter in use.
func (r *reader) isSetting(name string) bool {
	return slices.Contains(slices.Concat(runKeys(), timeKeys(), r.settingsOf(sortedKeys(r.inUse))), name)
}

// expandTemplates works on the file that starts at an offset of the source.
func (r *reader) expandTemplates(from int) {
	var out strings.Builder
	at := 0
	for _, m := range templateCall.FindAllStringSubmatchIndex(r.source, -1) {
		if m[0] < from {
			continue
		}
		name := r.source[m[2]:m[3]]
		value, given := r.Overrides[name]
		switch {
		case given:
		case m[4] >= 0:
			value = strings.TrimSpace(r.source[m[6]:m[7]])
		case strings.HasPrefix(strings.TrimSpace(r.source[strings.LastIndexByte(r.source[:m[0]], '\n')+1:m[0]]), "#"):
			continue
		default:
			r.failAt(m[0], "TEMPLATE(%s) has no default: give %s=VALUE", name, name)
			return
		}
		r.templated[name] = true
		r.noteSecrets(name, value)
		out.WriteString(r.source[at:m[0]])
		out.WriteString(value)
		if at = m[1]; out.Len() > maxSource {
			r.failAt(m[0], "a workload may have at most %d MiB", maxSource>>20)
			return
		}
	}
	r.source = out.String() + r.source[at:]
}

func (r *reader) paramText(n *yaml.Node) plan.Text {
	if !is(n, yaml.SequenceNode) {
		return r.text(n)
	}
	parts := make([]string, len(n.Content))
	for i, item := range n.Content {
		parts[i] = r.text(item).Value
	}
	return plan.Text{Value: strings.Join(parts, ","), Offset: r.offset(n)}
}

func (r *reader) fromEnv(t plan.Text) (plan.Text, bool) {
	name, ok := strings.CutPrefix(t.Value, envPrefix)
	if !ok {
		return t, false
	}
	value, set := r.Getenv(name)
	if !set {
		r.failAt(t.Offset, "the environment variable %s is not set", name)
	}
	if !utf8.ValidString(value) {
		r.failAt(t.Offset, "the environment variable %s is not UTF-8", name)
	}
	r.plan.Secrets.Add(value)
	r.noteSecrets("", value)
	return plan.Text{Value: value, Offset: t.Offset}, true
}

func (r *reader) readParams(params entries, variables []string, used words) {
	for _, e := range params {
		if !identifier.MatchString(e.name) {
			r.fail(e.key, "a param's name has only letters, digits and '_', unlike '%s'", e.name)
		}
		r.declared[e.name], r.kinds[e.name] = e.key, r.kindOf(e.name, e.value)
		t := r.paramText(e.value)
		if m := shellVariable.FindStringSubmatch(t.Value); m != nil {
			r.warnAt(t.Offset, "this is plain text; to read the environment, write env:%s", m[1])
		}
		r.fromEnvironment[e.name] = strings.HasPrefix(t.Value, envPrefix)
		if _, given := r.Overrides[e.name]; given && strings.HasPrefix(t.Value, envPrefix) {
			continue
		} else if wire, hosted := r.hostWires[e.name]; hosted && !given {
			r.takeHostParam(e.name, wire)
			continue
		}
		if variable, ok := strings.CutPrefix(t.Value, envPrefix); ok {
			if _, set := r.Getenv(variable); !set {
				r.failUnlessHosted(t.Offset, "the environment variable %s is not set; set it, or give %s=VALUE", variable, e.name)
			}
		}
		text, value := r.typed(e.name, t)
		r.run[e.name] = text
		r.setParam(e.name, value)
	}
	for _, name := range sortedKeys(r.Overrides) {
		switch declared := r.declared[name] != nil; {
		case !identifier.MatchString(name):
			if slices.Contains(r.allSettings, name) { // A setting such as result-latency can be no param.
				r.run[name] = plan.Text{Value: r.Overrides[name], Offset: nowhere}
			}
		case !declared && slices.Contains(variables, name) && !slices.Contains(r.unpinned, name):
			r.plan.Pins[name] = r.Overrides[name]
		default:
			delete(r.ambiguous, name)
			text, value := r.typed(name, plan.Text{Value: r.Overrides[name], Offset: nowhere})
			if r.run[name] = text; declared || name == seedParam || used.holes[name] || r.externs[name] != "" || r.hasOuterValue(name) {
				r.setParam(name, value)
			}
			if !declared && r.externs[name] != "" {
				r.plan.Seeded = append(r.plan.Seeded, name)
			}
		}
	}
}

// words is what the values of a file mention. Any text counts, so a param that nothing mentions is surely unused.
type words struct {
	// bare has every word, and holes those that stand in braces.
	bare, holes map[string]bool
	// globs match the names that are built from other values.
	globs []string
}

func (r *reader) wordsOf(top entries) words {
	used := words{bare: map[string]bool{}, holes: map[string]bool{}}
	var scan func(n *yaml.Node)
	scan = func(n *yaml.Node) {
		bare, references := outline.Mentions(n.Value)
		for _, name := range bare {
			used.bare[name] = true
		}
		for _, name := range references {
			if glob := namedHole.ReplaceAllString(name, "*"); glob == name {
				used.holes[name] = true
			} else if glob != "*" {
				used.globs = append(used.globs, glob)
			}
		}
		for i, child := range n.Content {
			if n.Kind != yaml.MappingNode || i%2 == 1 && n.Content[i-1].Value != "description" {
				scan(child)
			}
		}
	}
	for _, e := range top {
		if e.name != "description" {
			scan(e.value)
		}
	}
	walk(top.get("tables"), func(key, value *yaml.Node) {
		if key.Value == "description" { // It may be a table, or a column.
			scan(value)
		}
	})
	r.timed = map[string]bool{}
	times := []string{"duration", "warmup", "grace", "timeout"}
	walk(top.get("phases"), func(key, value *yaml.Node) {
		if slices.Contains(times, key.Value) && namedHole.FindString(value.Value) == value.Value {
			r.timed[strings.Trim(value.Value, "{}")] = true
		}
	})
	for _, key := range times {
		r.timed[key] = r.timed[key] || !used.holes[key]
	}
	return used
}

func (r *reader) checkParamsUsed(phased bool, used words) {
	known := slices.Concat(runKeys(), r.settingsOf(slices.Concat(r.named, sortedKeys(r.inUse))))
	if !phased {
		known = append(known, timeKeys()...)
	}
	for _, name := range sortedKeys(r.declared) {
		switch {
		case used.bare[name] || name == seedParam || r.templated[name] || slices.Contains(known, name) || r.mayBeBuilt(name):
		case r.fileAt(r.offset(r.declared[name])) != r.plan.File: // What read it may have been replaced.
		case slices.Contains(r.allSettings, name):
			r.warnAt(r.offset(r.declared[name]), "%s", r.idleSetting(name, "the workload", sortedKeys(r.inUse)))
		default:
			r.fail(r.declared[name], "the param '%s' is declared but never used%s", name, nearest(name, known))
		}
	}
}

// checkSettingsRead warns of a param that is named like a setting, but sets nothing in any phase and is read nowhere.
func (r *reader) checkSettingsRead(used words) {
	if _, filtered := r.run["tags"]; filtered { // The ops that were left out may have taken any.
		return
	}
	for _, name := range sortedKeys(r.declared) {
		_, overridden := r.Overrides[name]
		takes := func(phase string) bool { return r.applied[use{phase, name}] || r.pasted[use{phase, name}] }
		reads := func(phase string) bool { return r.phases[phase] != nil && r.reads(r.phases[phase], name) }
		switch at := r.offset(r.declared[name]); {
		case !r.isSetting(name) || name == "scenario":
		case overridden || r.templated[name] || used.holes[name] || r.read[name]:
		case slices.ContainsFunc(r.phaseNames, takes) || slices.ContainsFunc(r.phaseNames, reads):
		case name == "cycles" || slices.Contains(timeKeys(), name):
			r.warnAt(at, `the param '%s' has no effect, since each phase has its own: give the phase '%[1]s: "{%[1]s}"'`, name)
		default:
			r.warnAt(at, `the param '%s' has no effect, since another value takes its place in every phase; to use it, write '%[1]s: "{%[1]s}"'`, name)
		}
	}
}

// fill pastes params into a text that is needed before any scope exists.
func (r *reader) fill(phase string, t plan.Text) plan.Text {
	t, secret := r.fromEnv(t)
	if secret {
		return t
	}
	t.Value = namedHole.ReplaceAllStringFunc(t.Value, func(hole string) string {
		name := strings.Trim(hole, "{}")
		if override, value := r.phaseOverride(phase, name); override != "" {
			r.applied[use{phase, override}] = true
			value, _ = r.fromEnv(value)
			return value.Value
		}
		r.pasted[use{phase, name}] = true
		value, ok := r.run[name]
		if wire := r.hostWires[name]; !ok && wire.HasText {
			return wire.Text
		} else if !ok {
			r.failUnlessHosted(t.Offset, "only params can be used here, and '%s' is not one%s", name,
				cmp.Or(nearest(name, sortedKeys(r.declared)), envHint(name)))
		}
		return value.Value
	})
	return t
}
