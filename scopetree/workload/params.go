package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

const envPrefix = "env:"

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

func (l *loader) expandTemplates() {
	var out strings.Builder
	at := 0
	for _, m := range templateCall.FindAllStringSubmatchIndex(l.source, -1) {
		name := l.source[m[2]:m[3]]
		value, given := l.Overrides[name]
		switch {
		case given:
		case m[4] >= 0:
			value = strings.TrimSpace(l.source[m[6]:m[7]])
		case strings.HasPrefix(strings.TrimSpace(l.source[strings.LastIndexByte(l.source[:m[0]], '\n')+1:m[0]]), "#"):
			continue
		default:
			l.failAt(m[0], "TEMPLATE(%s) has no default: give %s=VALUE", name, name)
			return
		}
		l.templated[name] = true
		l.noteSecrets(name, value)
		out.WriteString(l.source[at:m[0]])
		out.WriteString(value)
		if at = m[1]; out.Len() > maxSource {
			l.failAt(m[0], "a workload may have at most %d MiB", maxSource>>20)
			return
		}
	}
	l.source = out.String() + l.source[at:]
}

func (l *loader) paramText(n *yaml.Node) Text {
	if !is(n, yaml.SequenceNode) {
		return l.text(n)
	}
	parts := make([]string, len(n.Content))
	for i, item := range n.Content {
		parts[i] = l.text(item).Value
	}
	return Text{strings.Join(parts, ","), l.offset(n)}
}

func (l *loader) fromEnv(t Text) (Text, bool) {
	name, ok := strings.CutPrefix(t.Value, envPrefix)
	if !ok {
		return t, false
	}
	value, set := l.Getenv(name)
	if !set {
		l.failAt(t.Offset, "the environment variable %s is not set", name)
	}
	if !utf8.ValidString(value) {
		l.failAt(t.Offset, "the environment variable %s is not UTF-8", name)
	}
	l.w.secrets.add(value)
	l.noteSecrets("", value)
	return Text{value, t.Offset}, true
}

func (l *loader) readParams(n *yaml.Node, variables []string, used words) {
	for _, e := range l.members(n, "'params'") {
		if !identifier.MatchString(e.name) {
			l.fail(e.key, "a param's name has only letters, digits and '_', unlike '%s'", e.name)
		}
		l.declared[e.name], l.kinds[e.name] = e.key, l.kindOf(e.name, e.value)
		t := l.paramText(e.value)
		if m := shellVariable.FindStringSubmatch(t.Value); m != nil {
			l.warnAt(t.Offset, "this is plain text; to read the environment, write env:%s", m[1])
		}
		l.fromEnvironment[e.name] = strings.HasPrefix(t.Value, envPrefix)
		if _, given := l.Overrides[e.name]; given && strings.HasPrefix(t.Value, envPrefix) {
			continue
		}
		if variable, ok := strings.CutPrefix(t.Value, envPrefix); ok {
			if _, set := l.Getenv(variable); !set {
				l.failAt(t.Offset, "the environment variable %s is not set; set it, or give %s=VALUE", variable, e.name)
			}
		}
		text, value := l.typed(e.name, t)
		l.run[e.name] = text
		l.setParam(e.name, value)
	}
	for _, name := range sortedKeys(l.Overrides) {
		switch declared := l.declared[name] != nil; {
		case !identifier.MatchString(name):
		case !declared && slices.Contains(variables, name) && !slices.Contains(l.unpinned, name):
			l.w.Pins[name] = l.Overrides[name]
		default:
			delete(l.ambiguous, name)
			text, value := l.typed(name, Text{l.Overrides[name], nowhere})
			if l.run[name] = text; declared || used.holes[name] || l.externs[name] != "" {
				l.setParam(name, value)
			}
		}
	}
}

// words is what the values of a file mention.
type words struct {
	bare, holes map[string]bool
	// globs match the names that are built from other values.
	globs []string
}

func (l *loader) wordsOf(top entries) words {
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
	l.timed = map[string]bool{}
	times := []string{"duration", "warmup", "grace", "timeout"}
	walk(top.get("phases"), func(key, value *yaml.Node) {
		if slices.Contains(times, key.Value) && namedHole.FindString(value.Value) == value.Value {
			l.timed[strings.Trim(value.Value, "{}")] = true
		}
	})
	for _, key := range times {
		l.timed[key] = l.timed[key] || !used.holes[key]
	}
	return used
}

func (l *loader) checkParamsUsed(phased bool, used words) {
	known := slices.Concat(runKeys(), l.settingsOf(slices.Concat(l.named, sortedKeys(l.inUse))))
	if !phased {
		known = append(known, timeKeys()...)
	}
	for _, name := range sortedKeys(l.declared) {
		switch {
		case used.bare[name] || l.templated[name] || slices.Contains(known, name) || l.mayBeBuilt(name):
		case slices.Contains(l.allSettings(), name):
			l.warnAt(l.offset(l.declared[name]), "%s", l.idleSetting(name, "the workload", sortedKeys(l.inUse)))
		default:
			l.fail(l.declared[name], "the param '%s' is declared but never used%s", name, nearest(name, known))
		}
	}
}

// checkSettingsRead warns of a param that is named like a setting, but sets nothing in any phase and is read nowhere.
func (l *loader) checkSettingsRead(used words) {
	if _, filtered := l.run["tags"]; filtered { // The ops that were left out may have taken any.
		return
	}
	for _, name := range sortedKeys(l.declared) {
		_, overridden := l.Overrides[name]
		takes := func(phase string) bool { return l.taken[use{phase, name}] || l.pasted[use{phase, name}] }
		reads := func(phase string) bool { return l.phases[phase] != nil && l.reads(l.phases[phase], name) }
		switch at := l.offset(l.declared[name]); {
		case !slices.Contains(slices.Concat(runKeys(), timeKeys(), l.settingsOf(sortedKeys(l.inUse))), name) || name == "scenario":
		case overridden || l.templated[name] || used.holes[name] || l.read[name]:
		case slices.ContainsFunc(l.phaseNames, takes) || slices.ContainsFunc(l.phaseNames, reads):
		case name == "cycles" || slices.Contains(timeKeys(), name):
			l.warnAt(at, `the param '%s' has no effect, since each phase has its own: give the phase '%[1]s: "{%[1]s}"'`, name)
		default:
			l.warnAt(at, `the param '%s' has no effect, since another value takes its place in every phase; to use it, write '%[1]s: "{%[1]s}"'`, name)
		}
	}
}

// fill pastes params into a text that is needed before any scope exists.
func (l *loader) fill(phase string, t Text) Text {
	t, secret := l.fromEnv(t)
	if secret {
		return t
	}
	t.Value = namedHole.ReplaceAllStringFunc(t.Value, func(hole string) string {
		name := strings.Trim(hole, "{}")
		if override, value := l.phaseOverride(phase, name); override != "" {
			l.taken[use{phase, override}] = true
			value, _ = l.fromEnv(value)
			return value.Value
		}
		l.pasted[use{phase, name}] = true
		value, ok := l.run[name]
		if !ok {
			l.failAt(t.Offset, "only params can be used here, and '%s' is not one%s", name,
				cmp.Or(nearest(name, sortedKeys(l.declared)), envAdvice(name)))
		}
		return value.Value
	})
	return t
}
