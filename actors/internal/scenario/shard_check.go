package scenario

import (
	"context"
	"maps"
	"slices"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// checkedSteps is how many steps of a sweep are checked beforehand. The run itself refuses a later one.
const checkedSteps = 100

// shardCheck looks for what would need the shards to talk.
type shardCheck struct {
	// writers has a phase or a node that writes each shared wire, and onceWriters a 'once' phase that does.
	writers, onceWriters map[string]string
	// decisions read the wires that decide which ops there are, and sends those of ops that other shards than 0 send.
	decisions, sends []reading
	prepared         bool
}

// reading is the wires that a level reads, directly or not.
type reading struct {
	level *Level
	wires []string
}

// CheckShards refuses what cannot be right without a coordinator. It follows a Check that has passed, and likewise sends
// nothing. Prepared says that some phase counts on 'once' phases having ended by the start time.
func (w *Walk) CheckShards(ctx context.Context, host *scopetree.Scope) (prepared bool, _ error) {
	w.checks = true
	params, err := w.Start(host.Twin())
	if err != nil {
		return false, err
	}
	c := &shardCheck{writers: map[string]string{}, onceWriters: map[string]string{}}
	if err := c.level(ctx, params); err != nil {
		return false, err
	}
	for _, r := range c.decisions {
		if name, writer := r.find(c.writers); name != "" {
			return false, r.level.refuse("what it runs depends on the shared wire '%s', which '%s' writes, and each shard has its own", name, writer)
		}
	}
	for _, r := range c.sends {
		if name, writer := r.find(c.onceWriters); name != "" {
			return false, r.level.refuse("it reads '%s', which only shard 0 would have, since phase '%s' runs once", name, writer)
		}
	}
	return c.prepared, nil
}

func (r reading) find(writers map[string]string) (name, writer string) {
	if i := slices.IndexFunc(r.wires, func(name string) bool { return writers[name] != "" }); i >= 0 {
		return r.wires[i], writers[r.wires[i]]
	}
	return "", ""
}

// trace adds to origins, which were found in a scope at or beneath the level's, those in the scopes around it.
func (l *Level) trace(o link.Origins) link.Origins {
	for ; l != nil; l = l.parent {
		for _, name := range slices.Clone(o.Wires) {
			outer := link.OriginsOf(l.Scope.Program(), name)
			o.Wires, o.Volatile = append(o.Wires, outer.Wires...), append(o.Volatile, outer.Volatile...)
		}
		slices.Sort(o.Wires)
		o.Wires = slices.Compact(o.Wires)
	}
	return o
}

func (c *shardCheck) decide(l *Level, o link.Origins) error {
	if o = l.trace(o); len(o.Volatile) > 0 {
		return l.refuse("what it runs depends on %s(), which differs from shard to shard; pass the value as a param", o.Volatile[0])
	}
	c.decisions = append(c.decisions, reading{l, o.Wires})
	return nil
}

func (c *shardCheck) level(ctx context.Context, l *Level) error {
	defer l.Scope.End() //nolint:errcheck // Nothing else can end it.
	if l.Phase != nil {
		return c.phase(l)
	}
	if err := c.node(l); err != nil {
		return err
	}
	if err := c.children(ctx, l); err != nil {
		return err
	}
	if l.node != nil && l.node.Loop != nil { // The second turn has the first before it.
		l.rest = l.node.Children
		return c.children(ctx, l)
	}
	return nil
}

func (c *shardCheck) children(ctx context.Context, l *Level) error {
	for n := 0; l.sweep == nil || n < checkedSteps; n++ {
		if l.sweep != nil {
			l.sweep.taken, l.sweep.seen = false, false
		}
		siblings := l.rest
		child, err := l.Next(ctx)
		if child == nil {
			if l.sweep != nil { // The overrides may pin no further step, and Check has seen the first.
				return nil
			}
			return err
		}
		if siblings = siblings[len(siblings)-len(l.rest):]; l.node != nil && l.node.Parallel {
			siblings = l.node.Children
		}
		child.Daemon = child.node != nil && child.node.Daemon && l.walk.awaitsOneOf(siblings)
		child.endless = l.endless || child.Daemon
		if err := c.level(ctx, child); err != nil {
			return err
		}
	}
	return nil
}

func (c *shardCheck) node(l *Level) error {
	n, program := l.node, l.Scope.Program()
	for name := range link.OriginsOfWrites(program) {
		c.writers[name] = l.name
	}
	switch {
	case n == nil && l.parent != nil && l.parent.node.ContinueIf.When.Value != "":
		src, option := l.walk.Workload.ConditionProgram(l.parent.node.ContinueIf.When)
		gate, err := l.Scope.Child("continue_if", src, option)
		if err != nil {
			return l.walk.unlessUnknowable(err)
		}
		return c.decide(l, link.OriginsOfAll(gate.Program()))
	case n == nil:
	case n.Search:
		return l.refuse("each step of phase '%s' depends on the figures of all shards; use --workers", n.Children[0].Phase.Name)
	case len(n.StopRules) > 0:
		return l.refuse("its 'stop_when' needs the figures of all shards; use --workers")
	case n.Loop != nil || n.ForEach.Value != "":
		return c.decide(l, link.OriginsOfAll(program))
	}
	return nil
}

func (c *shardCheck) phase(l *Level) error {
	p, err := l.Compile()
	if err != nil {
		return err
	}
	if err := c.decide(l, link.OriginsOfSettings(l.Scope.Program())); err != nil {
		return err
	}
	slot, err := l.Place(&p)
	if err != nil {
		return err
	}
	c.prepared = c.prepared || slot.Prepared
	l.walk.written = l.walk.written || slices.ContainsFunc(p.Ops, (*ops.Program).WritesShared)
	for _, op := range p.Ops {
		for name := range link.OriginsOfWrites(op.Scope.Program()) {
			if c.writers[name] = p.Plan.Name; slot.Sharing == report.Once {
				c.onceWriters[name] = p.Plan.Name
			}
		}
		if slot.Sharing != report.Once {
			if err := c.op(l, op); err != nil {
				return err
			}
		}
	}
	return l.checkSharing(&p, slot)
}

// op checks an op that several shards send.
func (c *shardCheck) op(l *Level, op *ops.Program) error {
	program := op.Scope.Program()
	if op.SetsControl() {
		return l.refuse("op '%s' sets its rate or concurrency, which are totals over all shards", op.Plan.Name)
	}
	writes := link.OriginsOfWrites(program)
	for _, name := range slices.Sorted(maps.Keys(writes)) {
		if !op.SharesReply() || link.WriteReadsTarget(program, name) {
			return l.refuse("op '%s' keeps a count or a state in the shared wire '%s', and each shard has its own", op.Plan.Name, name)
		}
	}
	all := l.trace(link.OriginsOfAll(program))
	if name := numbering(all); name != "" {
		return l.refuse("op '%s' reads %s(), which would give the same numbers in each shard; use 'cycle'", op.Plan.Name, name)
	}
	for _, name := range all.Wires {
		if w, _ := op.Scope.Lookup(name); w.Kind == kernel.Const || w.Kind == kernel.AutoExtern || w.Kind == kernel.Shared {
			if volatile := l.fixedFrom(program, name); volatile != "" {
				return l.refuse("op '%s' reads '%s', which each shard would fix for itself by %s(); pass the value as a param", op.Plan.Name, name, volatile)
			}
		}
	}
	c.sends = append(c.sends, reading{l, all.Wires})
	return nil
}

// numbering names a function among the origins whose numbers are distinct only within one process, if there is one.
func numbering(o link.Origins) string {
	if i := slices.IndexFunc(o.Volatile, func(name string) bool { return name == "counter" || name == "thread_id" }); i >= 0 {
		return o.Volatile[i]
	}
	return ""
}

// WhyOneProcess says why the op's values would be wrong if several workers computed them, or is empty.
func (l *Level) WhyOneProcess(op *ops.Program) string {
	program := op.Scope.Program()
	all := l.trace(link.OriginsOfAll(program))
	if name := numbering(all); name != "" {
		return "it reads " + name + "(), which would give the same numbers on each worker"
	}
	for _, name := range all.Wires { // The consts of the scopes around the op are sent to the workers.
		if w, own := program.Wire(name); own && w.Kind == kernel.Const && l.fixedFrom(program, name) != "" {
			return "each worker would fix its own value of the const '" + name + "'"
		}
	}
	return ""
}

// fixedFrom names the volatile function that gives a const its value, or a shared wire its first, if one does. The wire is
// declared by the program, or by the level's scope or one around it.
func (l *Level) fixedFrom(program *kernel.Program, name string) string {
	for outer := l; ; program, outer = outer.Scope.Program(), outer.parent {
		if w, ok := program.Wire(name); ok && w.Kind != kernel.AutoExtern {
			if volatile := outer.trace(link.OriginsOf(program, name)).Volatile; len(volatile) > 0 && (w.Kind == kernel.Const || w.Kind == kernel.Shared) {
				return volatile[0]
			}
			return ""
		}
		if outer == nil {
			return ""
		}
	}
}

// checkSharing refuses a schedule or a rule that the shards cannot follow each for itself.
func (l *Level) checkSharing(p *load.Phase, slot Slot) error {
	figure := slices.IndexFunc(p.Plan.Gauges, readsFigures)
	switch s := p.Schedule; {
	case slot.Sharing == report.Once:
	case slot.Sharing == report.EveryShard && (s.Concurrency > 1 || s.FiberProfile != nil) && s.Duration > 0:
		return l.refuse("it captures into a shared wire, so each shard would send all of its load; capture in a phase of its own")
	case slot.Sharing == report.EveryShard:
	case len(p.Plan.StopRules) > 0:
		return l.refuse("its rule to stop early ('stop_when' or 'error_rate_max') needs the figures of all shards; use a threshold, or --workers")
	case figure >= 0:
		return l.refuse("its metric '%s' needs the figures of all shards; those of an op are merged", p.Plan.Gauges[figure].Name)
	case s.FiberProfile != nil && (s.Rates() != nil || s.Counted):
		return l.refuse("with stages of concurrency, its 'rate' or 'cycles' cannot be shared out beforehand")
	case s.FiberProfile == nil && s.Concurrency == 0 || s.Duration == 0 && len(s.Rates()) == 1 && s.Rates()[0].Value == 0:
		return l.refuse("it starts paused, and nothing steers a shard")
	}
	return nil
}

// readsFigures reports whether a phase's own gauge reads what the phase has measured.
func readsFigures(g plan.Gauge) bool {
	figures := []string{plan.CyclesTotal, plan.ResultFailure, plan.AttemptTotal, plan.AttemptSuccess, plan.AttemptFailure, plan.ElapsedMillis, plan.PhaseStart}
	return slices.ContainsFunc(outline.OfCondition(g.Value.Value).Reads, func(name string) bool { return slices.Contains(figures, name) })
}
