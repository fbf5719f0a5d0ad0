package reader

import (
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// findHostWires looks up each name that the file mentions or declares, and each setting, in the scope that the run is beneath.
func (r *reader) findHostWires(params entries, used words) {
	names := slices.Concat(sortedKeys(used.bare), r.hostSettings())
	for _, e := range params {
		names = append(names, e.name)
	}
	declared := params.byName()
	for _, name := range names {
		if _, known := r.hostWires[name]; known || name == "cycle" {
			continue
		}
		_, isParam := declared[name]
		if wire, ok := r.hostWire(name, isParam); ok {
			r.hostWires[name], r.known[name], r.names = wire, true, append(r.names, name)
			r.writable[name] = r.writable[name] || wire.Shared
			r.noteSecrets(name, wire.Text)
		}
	}
}

func (r *reader) hostWire(name string, isParam bool) (plan.HostWire, bool) {
	scope := r.host.Scope
	if scope == nil {
		wire, ok := r.host.Wires[name]
		return wire, ok
	}
	declared, ok := scope.Lookup(name)
	if !ok {
		return plan.HostWire{}, false
	}
	wire := plan.HostWire{Shared: declared.Kind == kernel.Shared}
	isConst := scope.IsConst(name)
	if !isConst && secret.IsName(name) {
		r.plan.Secrets.Follow(func() string {
			if v, err := scope.Pull(name); err == nil && !v.IsNone() && secret.Is(name, v.String()) {
				return v.String()
			}
			return ""
		})
	}
	if declared.Volatile && !isParam { // Reading it may have an effect, as counting has.
		return wire, true
	}
	v, err := scope.Pull(name)
	if err != nil || v.IsNone() { // As for an extern, None outside leaves the default in place.
		return wire, err != nil || wire.Shared || !isParam && !r.shared[name]
	}
	if wire.Text, wire.HasText = v.String(), true; isConst {
		wire.Const = scalarOf(v)
	}
	if d, ok := scope.Duration(name); ok && r.timed[name] { // A timeout would read the nanoseconds as milliseconds.
		wire.Text, wire.Const = d.String(), d.String()
	}
	return wire, true
}

// scalarOf gives a value that a param could have, or nil.
func scalarOf(v kernel.Value) (scalar any) {
	switch v.Type() { // A value always converts to its own type.
	case kernel.Str:
		scalar = v.String()
	case kernel.Bool:
		scalar, _ = kernel.As[bool](v)
	case kernel.U64:
		scalar, _ = kernel.As[uint64](v)
	case kernel.I64:
		scalar, _ = kernel.As[int64](v)
	case kernel.F64:
		scalar, _ = kernel.As[float64](v)
	default:
	}
	return scalar
}

// takeHostParam puts a host's wire in the place of a param's default. One that may change is left for the scopes to read.
func (r *reader) takeHostParam(name string, wire plan.HostWire) {
	text, value := plan.Text{Value: wire.Text, Offset: nowhere}, wire.Const
	if _, isText := value.(string); isText {
		text, value = r.typedText(name, text, false)
	}
	if wire.HasText {
		r.run[name] = text
	}
	if value != nil {
		r.setParam(name, value)
	}
}

// hostSettings names the settings that a host may give, whether or not the file declares them.
func (r *reader) hostSettings() []string {
	return slices.Concat(r.allSettings, []string{"rate", "concurrency"})
}

// takeHostSettings lets a host's const that is named like one stand for a param that the file does not declare.
func (r *reader) takeHostSettings() {
	for _, name := range r.hostSettings() {
		if _, given := r.run[name]; !given && r.hostWires[name].Const != nil {
			r.run[name] = plan.Text{Value: r.hostWires[name].Text, Offset: nowhere}
		}
	}
}

// followsHost reports whether a param's place is taken by a host's wire that may change during the run.
func (r *reader) followsHost(name string) bool {
	wire, hosted := r.hostWires[name]
	_, overridden := r.Overrides[name]
	return hosted && !overridden && wire.Const == nil
}

// recordHostWires keeps those that the file turned out to use. The consts among them become params, so that a worker, which
// has no host, builds the same scopes.
func (r *reader) recordHostWires() {
	r.plan.HostWires = map[string]plan.HostWire{}
	for _, name := range sortedKeys(r.hostWires) {
		wire := r.hostWires[name]
		_, overridden := r.Overrides[name]
		_, isSetting := r.run[name]
		isPasted := slices.ContainsFunc(r.phaseNames, func(phase string) bool { return r.pasted[use{phase, name}] })
		if !overridden && !isSetting && !isPasted && !r.shared[name] && !r.reads(r.plan.Root, name) {
			continue
		}
		switch _, isParam := r.plan.Params[name]; {
		case isParam || wire.Shared:
		case slices.Contains(r.plan.Captures, name) && !slices.Contains(r.outlineOf(r.plan.Root.Bindings.Value).Names(), name):
			r.plan.Shadowed = append(r.plan.Shadowed, name)
		case wire.Const != nil:
			r.plan.Params[name] = wire.Const
		}
		r.plan.HostWires[name] = wire
	}
	for _, name := range sortedKeys(r.shared) {
		_, hosted := r.hostWires[name]
		if _, overridden := r.Overrides[name]; hosted || overridden {
			r.plan.Inherited = append(r.plan.Inherited, name)
		}
	}
}

// failUnlessHosted records a fault that a wire of the host would cure.
func (r *reader) failUnlessHosted(offset int, format string, args ...any) {
	r.needsHost = r.needsHost || r.fault == nil && !r.gathering
	r.failAt(offset, format, args...)
}
