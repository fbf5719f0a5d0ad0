// Package reader turns the text of a workload file into a plan.
//
// It parses the YAML, and goes through it twice. The first pass gathers the names of the file's wires and its secrets, since a brace is a hole only
// if it names a wire, and an error must not show a secret. The second builds the nodes, phases and ops. Whatever the reader
// needs to know of the Polydat in the file, it asks the kernel's parser, through package outline.
package reader

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// Options is workload.Options, with Getenv and ReadFile set.
type Options struct {
	Overrides    map[string]string
	Declarations map[string]plan.Declaration
	Adapters     map[string][]string
	Getenv       func(string) (string, bool)
	ReadFile     func(string) ([]byte, error)
}

// NeedsHostError is a fault that the file would not have if the host had a certain wire.
type NeedsHostError struct{ error }

// reader holds what is known while one file is read.
type reader struct {
	document
	Options
	plan *plan.Plan
	wires
	host plan.Host
	// hostWires are those of the host whose names occur in the file.
	hostWires map[string]plan.HostWire
	// needsHost says that the fault is a missing name, which a host could have.
	needsHost bool
	// shared names the shared wires of the top-level bindings.
	shared map[string]bool
	// outerWires and outerReads are the names that the params, the top level and the scenarios declare and read.
	outerWires, outerReads []string
	// unpinned names the overrides that only a sweep outside the scenario has a variable for.
	unpinned []string
	// run has the text of each param and override, and declared the key of each param.
	run      map[string]plan.Text
	declared map[string]*yaml.Node
	// kinds says how each declared param's text is read.
	kinds map[string]paramKind
	// lists has the items of each param that is a list with quotes in it, and swept the texts that each sweep's variable takes.
	lists, swept map[string][]string
	// listed names the params whose items were written into a sweep's source.
	listed map[string]bool
	// templated names what TEMPLATE() reads, timed the params that are times, and fromEnvironment those that are env:NAME.
	templated, timed, fromEnvironment map[string]bool
	// ambiguous has the params that should be numbers, and end in m.
	ambiguous map[string]plan.Text
	// named are the adapters that the file or the run names, and inUse those of the ops read so far.
	named []string
	inUse map[string]bool
	// allSettings names those of every adapter, in use or not.
	allSettings []string
	usage
	// unphased has the ops outside any phase, and selectsUnphased says that a phase selects from them.
	unphased        []opSource
	selectsUnphased bool
	phases          map[string]*plan.Node
	phaseNames      []string
	scenarios       entries
	scenarioBodies  map[string]*yaml.Node
	// suspects has the texts that only look secret. They are masked in the lines of the file that errors show, and nowhere else.
	suspects []string
	// implemented has the abstract ops that have been given their implementation.
	implemented map[*yaml.Node]bool
	// everyPhaseStops are the rules that the workload gives each of its phases.
	everyPhaseStops []*yaml.Node
	// display has the offset at which each key for nmbrs's display first stands.
	display map[string]int
	// steps counts the scenario's nodes, and slots those of all stanzas.
	steps, slots int
	// unusedSets are the ops that change a setting of a connection on which nothing runs afterwards.
	unusedSets []*plan.Op
}

// Read gives the plan of a file for one run. The Polydat in it is compiled later.
func Read(file, source string, opts Options, host plan.Host) (*plan.Plan, error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("%s: a workload may have at most %d MiB", file, maxSource>>20)
	}
	opts.Declarations = opts.declarations(host)
	for _, name := range sortedKeys(opts.Overrides) {
		if !utf8.ValidString(name + "=" + opts.Overrides[name]) {
			return nil, fmt.Errorf("%s: the override %q is not UTF-8", file, name)
		}
	}
	r := readFile(file, source, opts, host, nil)
	if r.fault == nil && r.unpinned != nil { // Which sweeps run is known only now, and the overrides bear on every phase.
		r = readFile(file, source, opts, host, r.unpinned)
	}
	if r.fault != nil {
		err := r.placed(plan.Text{Value: r.fault.Error(), Offset: r.faultOffset})
		if r.needsHost {
			return nil, NeedsHostError{err}
		}
		return nil, err
	}
	for _, warning := range r.warnings {
		r.plan.Warnings = append(r.plan.Warnings, r.placed(warning))
	}
	return r.plan, nil
}

func readFile(file, source string, opts Options, host plan.Host, unpinned []string) *reader {
	p := &plan.Plan{
		File: file, Params: map[string]any{}, Pins: map[string]string{}, Source: source, Overrides: maps.Clone(opts.Overrides),
		Numerals: map[string]string{}, SweptNumerals: map[string]string{},
		Secrets: &secret.Set{OnAdd: host.OnSecret}, Declarations: opts.Declarations,
		Included: map[string]string{}, Pieces: map[plan.Text][]plan.Text{},
	}
	r := &reader{
		Options: opts, host: host, plan: p, unpinned: unpinned, run: map[string]plan.Text{}, declared: map[string]*yaml.Node{},
		hostWires: map[string]plan.HostWire{}, shared: map[string]bool{},
		ambiguous: map[string]plan.Text{}, templated: map[string]bool{}, fromEnvironment: map[string]bool{},
		kinds: map[string]paramKind{}, lists: map[string][]string{}, swept: map[string][]string{}, listed: map[string]bool{},
		phases: map[string]*plan.Node{}, inUse: map[string]bool{}, usage: newUsage(), display: map[string]int{},
		implemented: map[*yaml.Node]bool{},
	}
	r.allSettings = r.settingsOf(sortedKeys(r.Declarations))
	if root := r.compose(source); r.fault == nil {
		r.gatherWires(root)
		r.load(root)
	}
	r.hideSecrets()
	return r
}

// placed makes an error of a message, which shows its place in the file if it has one.
func (r *reader) placed(message plan.Text) error {
	if message.Offset == nowhere {
		return fmt.Errorf("%s: %s", r.plan.File, r.plan.Redact(message.Value))
	}
	return r.plan.Errorf(message.Offset, "%s", r.plan.Redact(message.Value))
}

func (r *reader) load(root *yaml.Node) {
	top := r.onlyOr(root, "a workload",
		[]string{"description", "params", "bindings", "tags", "tables", "scenarios", "phases", "blocks", "ops", "adapter", "stop_when", "extends", "implements"}, workloadDisplayKeys())
	used := r.wordsOf(top)
	top = r.withoutDisplay(top, workloadDisplayKeys())
	r.scenarios = r.members(top.get("scenarios"), "'scenarios'")
	r.scenarioBodies = r.scenarios.byName()
	r.builtNames = used.globs
	r.plan.Root = &plan.Node{Name: "workload", Offset: r.offset(root), Bindings: r.bindings(top.get("bindings"))}
	for _, wire := range r.outlineOf(r.plan.Root.Bindings.Value).Declares {
		if wire.Shared {
			r.shared[wire.Name] = true
		}
	}
	params := r.members(top.get("params"), "'params'")
	r.findHostWires(params, used)
	r.readParams(params, r.variables(withoutTables(root)), used)
	r.takeHostSettings()
	r.named = r.adaptersNamed(withoutTables(root))
	r.noteOuterWires()
	r.noteContracts(root, used)
	r.plan.Root.Tables = r.readTables(top.get("tables"))
	r.readUnphasedOps(top)
	r.runStopRules(top.get("stop_when"))

	phases := r.members(top.get("phases"), "'phases'")
	for _, e := range phases {
		r.readPhase(e)
	}
	r.checkUnusedSets(len(phases))
	onlyTables := len(phases) == 0 && len(r.unphased) == 0 && len(r.plan.Root.Tables) > 0
	if len(phases) == 0 && !onlyTables {
		r.mainPhase(root)
	}
	r.plan.Root.Children = r.chosenScenario()
	r.checkOverrides(len(phases) > 0, used)
	r.checkSources(r.plan.Root, slices.Concat(sortedKeys(r.plan.Params), sortedKeys(r.hostWires)))
	r.checkParamsUsed(len(phases) > 0, used)
	r.checkAmbiguousParams()
	r.checkReplyWrites(r.plan.Root, r.outerOrigin)
	if !runs(r.plan.Root) && !onlyTables {
		if filter, ok := r.run["tags"]; ok {
			r.failAt(filter.Offset, "the tags '%s' matched no ops", filter.Value)
		}
		r.fail(root, "the scenario runs no phase")
	}
	r.plan.Captures = slices.Compact(slices.Sorted(slices.Values(r.plan.Captures)))
	if r.fault == nil {
		r.checkOverridesApply(len(phases) > 0)
		r.checkSweepsRead()
		r.checkSettingsRead(used)
		r.recordHostWires()
		r.warnOfDisplay()
	}
	if len(phases) > 0 && len(r.unphased) > 0 && !r.selectsUnphased {
		op := r.unphased[0]
		r.warnAt(op.offset, "no phase runs the op '%s': move it under a phase's 'ops', or select it with a phase's 'tags'", op.name)
	}
}

func runs(n *plan.Node) bool { return n.Phase != nil || slices.ContainsFunc(n.Children, runs) }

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
