package workload

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const envPrefix = "env:"

var (
	templateCall = regexp.MustCompile(`TEMPLATE\(\s*([\w.-]+)\s*(,((?:[^()\n]|\([^()\n]*\))*))?\)`)
	identifier   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	word         = regexp.MustCompile(`[A-Za-z_]\w*`)
	namedHole    = regexp.MustCompile(`\{[A-Za-z_]\w*\}`)
	// builtName is a name such as {k_{k}_limits}, which is put together during the run.
	builtName = regexp.MustCompile(`\{(\w*(?:\{\w+\}\w*)+)\}`)
	numeral   = regexp.MustCompile(`(?i)^(-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)([kmgt]i?|b)?$`)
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

// number reads a numeral with an optional suffix, as a uint64 or else a float64.
func number(text string) (any, bool) {
	const longest = 400
	m := numeral.FindStringSubmatch(text)
	if m == nil || len(text) > longest {
		return nil, false
	}
	value, ok := new(big.Rat).SetString(m[1])
	if !ok {
		return nil, false
	}
	if suffix := strings.ReplaceAll(strings.ToLower(m[2]), "b", "g"); suffix != "" {
		base := big.NewRat(1000, 1)
		if len(suffix) == 2 {
			base.SetInt64(1024)
		}
		for range strings.IndexByte("kmgt", suffix[0]) + 1 {
			value.Mul(value, base)
		}
	}
	if value.IsInt() && value.Num().IsUint64() && (m[2] != "" || !strings.ContainsAny(m[1], ".eE")) {
		return value.Num().Uint64(), true
	}
	f, err := strconv.ParseFloat(value.FloatString(longest), 64)
	return f, err == nil
}

// paramValue types a param's text. A suffix counts only if the default is a number, and not for a time such as "5m".
func paramValue(text string, suffixes bool) any {
	if n, ok := number(text); ok && (suffixes || numeral.FindStringSubmatch(text)[2] == "") {
		return n
	}
	return text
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
	l.addSecret(value)
	l.noteSecrets("", value)
	return Text{value, t.Offset}, true
}

// typed gives the text and the value of a param, whose default is already in Params if it is declared.
func (l *loader) typed(name string, t Text) (Text, any) {
	t, secret := l.fromEnv(t)
	if secret || secretName.MatchString(name) && !strings.HasSuffix(strings.ToLower(name), "key") {
		return t, t.Value
	}
	if kind, ok := l.externs[name]; ok && l.declared[name] == nil && !numericType.MatchString(kind) {
		return t, t.Value
	}
	_, isText := l.w.params[name].(string)
	return t, paramValue(t.Value, !isText && !l.timed[name])
}

func (l *loader) readParams(n *yaml.Node, variables []string, used words) {
	for _, e := range l.members(n, "'params'") {
		if !identifier.MatchString(e.name) {
			l.fail(e.key, "a param's name has only letters, digits and '_', unlike '%s'", e.name)
		}
		l.declared[e.name] = e.key
		t := l.paramText(e.value)
		if m := shellVariable.FindStringSubmatch(t.Value); m != nil {
			l.warnAt(t.Offset, "this is plain text; to read the environment, write env:%s", m[1])
		}
		l.fromEnvironment[e.name] = strings.HasPrefix(t.Value, envPrefix)
		if _, given := l.Overrides[e.name]; given && strings.HasPrefix(t.Value, envPrefix) {
			l.w.params[e.name] = ""
			continue
		}
		if variable, ok := strings.CutPrefix(t.Value, envPrefix); ok {
			if _, set := l.Getenv(variable); !set {
				l.failAt(t.Offset, "the environment variable %s is not set; set it, or give %s=VALUE", variable, e.name)
			}
		}
		l.run[e.name], l.w.params[e.name] = l.typed(e.name, t)
	}
	for _, name := range sortedKeys(l.Overrides) {
		switch declared := l.declared[name] != nil; {
		case !identifier.MatchString(name):
		case !declared && slices.Contains(variables, name) && !slices.Contains(l.unpinned, name):
			l.w.Pins[name] = l.Overrides[name]
		default:
			text, value := l.typed(name, Text{l.Overrides[name], nowhere})
			if l.run[name] = text; declared || used.holes[name] || l.externs[name] != "" {
				l.w.params[name] = value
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
		for _, name := range word.FindAllString(n.Value, -1) {
			used.bare[name] = true
		}
		for _, hole := range namedHole.FindAllString(n.Value, -1) {
			used.holes[strings.Trim(hole, "{}")] = true
		}
		for _, m := range builtName.FindAllStringSubmatch(n.Value, -1) {
			if glob := namedHole.ReplaceAllString(m[1], "*"); glob != "*" {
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
	walk(top.get("phases"), func(key, value *yaml.Node) {
		if slices.Contains(timeKeys(), key.Value) && key.Value != "start" && namedHole.FindString(value.Value) == value.Value {
			l.timed[strings.Trim(value.Value, "{}")] = true
		}
	})
	for _, key := range []string{"duration", "warmup", "grace", "timeout"} {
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
