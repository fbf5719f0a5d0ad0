package workload

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Options is what a run adds to its file.
type Options struct {
	// Overrides are the NAME=VALUE arguments.
	Overrides map[string]string
	// Declarations says what each adapter takes. Package driver gives them.
	Declarations map[string]Declaration
	// Adapters has the names of the settings of adapters that declare nothing else.
	Adapters map[string][]string
	// Getenv reads a variable for env:NAME. If nil, it is os.LookupEnv.
	Getenv func(string) (string, bool)
	// Wires names those that the host's runtime gives the workload. Braces around any other unknown name are text.
	Wires []string
}

type loader struct {
	document
	Options
	w *Workload
	wires
	// outerWires and outerReads are the names that the params, the top level and the scenarios declare and read.
	outerWires, outerReads []string
	// unpinned names the overrides that only a sweep outside the scenario has a variable for.
	unpinned []string
	// run has the text of each param and override, and declared the key of each param.
	run      map[string]Text
	declared map[string]*yaml.Node
	// kinds says how each declared param's text is read. Lists has the items of those that are lists with quotes in them, and
	// listed names those whose items were written into a sweep. Swept has the texts that each sweep's variable takes.
	kinds        map[string]paramKind
	lists, swept map[string][]string
	listed       map[string]bool
	// templated names what TEMPLATE() reads, timed the params that are times, and fromEnvironment those that are env:NAME.
	templated, timed, fromEnvironment map[string]bool
	// ambiguous has the params that should be numbers, and end in m.
	ambiguous map[string]Text
	// named are the adapters that the file or the run names, and inUse those of the ops read so far.
	named []string
	inUse map[string]bool
	reach
	// pool has the ops outside any phase.
	pool       []opSource
	poolUsed   bool
	phases     map[string]*Node
	phaseNames []string
	scenarios  entries
	// unshown has what looks secret under any key. Only the lines that errors show are masked for these.
	unshown []string
	// steps counts the scenario's nodes, and slots those of all stanzas.
	steps, slots int
}

// Load reads a workload file, applies the overrides and chooses the scenario. The Polydat in it is compiled later.
func Load(file string, source []byte, opts Options) (*Workload, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("%s: a workload may have at most %d MiB", file, maxSource>>20)
	}
	opts.Declarations = opts.declarations()
	if opts.Getenv == nil {
		opts.Getenv = os.LookupEnv
	}
	for _, name := range sortedKeys(opts.Overrides) {
		if !utf8.ValidString(name + "=" + opts.Overrides[name]) {
			return nil, fmt.Errorf("%s: the override %q is not UTF-8", file, name)
		}
	}
	l := readFile(file, string(source), opts, nil)
	if l.fault == nil && l.unpinned != nil { // Which sweeps run is known only now, and the overrides bear on every phase.
		l = readFile(file, string(source), opts, l.unpinned)
	}
	if l.fault != nil {
		return nil, l.w.placed(Text{l.fault.Error(), l.faultOffset})
	}
	for _, doubt := range l.doubts {
		l.w.warnings = append(l.w.warnings, l.w.placed(doubt))
	}
	return l.w, nil
}

func readFile(file, source string, opts Options, unpinned []string) *loader {
	w := &Workload{
		File: file, params: map[string]any{}, Pins: map[string]string{}, given: source, overrides: maps.Clone(opts.Overrides),
		numerals: map[string]string{}, sweptNumerals: map[string]string{}, secrets: &secrets{}, Declarations: opts.Declarations,
	}
	l := &loader{
		Options: opts, w: w, unpinned: unpinned, run: map[string]Text{}, declared: map[string]*yaml.Node{},
		ambiguous: map[string]Text{}, templated: map[string]bool{}, fromEnvironment: map[string]bool{},
		kinds: map[string]paramKind{}, lists: map[string][]string{}, swept: map[string][]string{}, listed: map[string]bool{},
		phases: map[string]*Node{}, inUse: map[string]bool{}, reach: newReach(),
	}
	l.source = strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n")
	var root *yaml.Node
	if l.expandTemplates(); l.fault == nil {
		root = l.parse()
	}
	if l.fault == nil {
		l.findSecrets(root)
		l.survey(root)
		l.load(root)
	} else {
		l.hideUnreadLine()
	}
	l.hideSecrets()
	return l
}

func (w *Workload) placed(message Text) error {
	if message.Offset == nowhere {
		return fmt.Errorf("%s: %s", w.File, w.Redact(message.Value))
	}
	return w.Errorf(message.Offset, "%s", w.Redact(message.Value))
}

func (l *loader) load(root *yaml.Node) {
	top := l.only(root, "a workload", "description", "params", "bindings", "tags", "scenarios", "phases", "blocks", "ops")
	used := l.wordsOf(top)
	l.scenarios = l.members(top.get("scenarios"), "'scenarios'")
	l.builtNames = used.globs
	l.readParams(top.get("params"), l.variables(root), used)
	l.named = l.adaptersNamed(root)
	l.w.Root = &Node{Name: "workload", Offset: l.offset(root), bindings: l.bindings(top.get("bindings"))}
	l.noteOuterWires()
	l.readPool(top)

	phases := l.members(top.get("phases"), "'phases'")
	for _, e := range phases {
		l.readPhase(e)
	}
	if len(phases) == 0 {
		l.mainPhase(root)
	}
	l.w.Root.Children = l.chosenScenario()
	l.checkOverrides(len(phases) > 0, used)
	l.checkSources(l.w.Root, sortedKeys(l.w.params))
	l.checkParamsUsed(len(phases) > 0, used)
	l.checkAmbiguousParams()
	if !runs(l.w.Root) {
		if filter, ok := l.run["tags"]; ok {
			l.failAt(filter.Offset, "the tags '%s' matched no ops", filter.Value)
		}
		l.fail(root, "the scenario runs no phase")
	}
	l.w.Captures = slices.Compact(slices.Sorted(slices.Values(l.w.Captures)))
	if l.fault == nil {
		l.checkReach(len(phases) > 0)
		l.checkSweepsRead()
		l.checkSettingsRead(used)
	}
	if len(phases) > 0 && len(l.pool) > 0 && !l.poolUsed {
		l.warnAt(l.pool[0].offset, "no phase runs the op '%s': move it under a phase's 'ops', or select it with a phase's 'tags'", l.pool[0].name)
	}
}

func runs(n *Node) bool { return n.Phase != nil || slices.ContainsFunc(n.Children, runs) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// walk calls visit for each member of each map beneath a node.
func walk(n *yaml.Node, visit func(key, value *yaml.Node)) {
	if n == nil {
		return
	}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 {
			visit(n.Content[i-1], child)
		}
		walk(child, visit)
	}
}
