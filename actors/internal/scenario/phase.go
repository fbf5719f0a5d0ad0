package scenario

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/load"
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// manyOps is the number of ops in a phase past which each is kept small: it gets no machine code, which takes a page, and
// the fibers share its wires.
const manyOps = 1000

// Compile readies a phase: it compiles the ops, whose scopes end with the level's, and reads the schedule. After an
// error, the result has the ops before the one at fault.
func (l *Level) Compile() (load.Phase, error) {
	w := l.walk
	p := load.Phase{
		Name: w.Name, Workload: w.Workload, Plan: l.Phase, Scope: l.Scope, Drivers: w.Drivers, Coordinates: l.Coordinates(), Asked: &l.Asked,
	}
	for _, op := range l.Phase.Ops {
		program, err := l.compileOp(op)
		if program == nil {
			return p, err
		}
		p.Ops = append(p.Ops, program)
	}
	for _, rule := range l.Phase.StopRules {
		scope, err := l.startCondition(rule)
		if err != nil {
			return p, err
		}
		p.Conditions = append(p.Conditions, scope)
	}
	var err error
	if p.Gauges, err = l.startGauges(); err != nil {
		return p, err
	}
	if p.Schedule, err = w.Workload.Schedule(l.Phase, l.Scope); err == nil {
		l.adapt(&p)
		l.Asked.Set(p.Schedule.Asked)
		if err = cmp.Or(load.CheckWhole(l.Phase, p.Schedule), load.CheckSchedule(p.Schedule)); err != nil {
			err = w.Workload.Errorf(l.node.Offset, "phase '%s': %w", l.Phase.Name, err)
		}
	}
	return p, w.unlessUnknowable(err)
}

// adapt gives a daemon that has no length of its own no end, and a step of a search its rate and its cycles.
func (l *Level) adapt(p *load.Phase) {
	s := &p.Schedule
	if l.SearchRate > 0 {
		s.Rate, s.RateProfile, s.Poisson = l.SearchRate, nil, l.Phase.Poisson
		s.Asked.Rates = s.Rates()
		s.Start += l.parent.search.cycles
		p.SearchRate = l.SearchRate
	}
	if !s.Counted && (l.endless || s.Duration > 0) {
		s.Ops = math.MaxUint64 - s.Start
	} else if !s.Counted && l.walk.isSerial() && l.withinDaemon() {
		s.Warmup = 0 // It runs one stanza in place of an endless time, and that would fall in the warm-up.
	}
}

func (l *Level) withinDaemon() bool {
	return l != nil && (l.node != nil && l.node.Daemon || l.parent.withinDaemon())
}

// startCondition starts the scope in which a rule's condition is tested. It gives nil for a rule that has none.
func (l *Level) startCondition(rule plan.StopRule) (*scopetree.Scope, error) {
	if rule.When.Value == "" {
		return nil, nil
	}
	src, program := l.walk.Workload.StopProgram(rule)
	return l.startBeside("stop_when", "a rule", rule.When.Offset, src, program)
}

// startGauges starts the scope of the phase's own gauges, if it has any.
func (l *Level) startGauges() (*scopetree.Scope, error) {
	if len(l.Phase.Gauges) == 0 {
		return nil, nil
	}
	return l.startBeside("metrics", "a metric", l.Phase.Gauges[0].Value.Offset, "", l.walk.Workload.GaugeProgram(l.Phase))
}

// startBeside starts a scope beside those of the ops, for something that the phase itself evaluates.
func (l *Level) startBeside(name, what string, offset int, src string, program kernel.Option) (*scopetree.Scope, error) {
	p, err := l.Scope.Prepare(src, program)
	if err != nil {
		return nil, err
	}
	scope, _, err := spawnNumbered(l.Scope, name, p)
	if err != nil {
		return nil, l.walk.unlessUnknowable(err)
	}
	return scope, l.walk.refuseOpWires(scope, what+" of the phase", offset)
}

// refuseOpWires fails if a scope outside the ops reads a wire of which it would see only the first value.
func (w *Walk) refuseOpWires(scope *scopetree.Scope, what string, offset int) error {
	for _, wiring := range scope.Wirings() {
		if wire, _ := scope.Program().Wire(wiring.Name); wiring.Form == "capture" || wiring.Form == "compiled into the op" && !wire.Volatile {
			return w.Workload.Errorf(offset,
				"each op has its own '%s', so %s cannot read it; have the op write it to a shared wire", wiring.Name, what)
		}
	}
	return nil
}

// compileOp gives nil without an error if a check cannot tell whether the op's scope would start.
func (l *Level) compileOp(op *workload.Op) (*ops.Program, error) {
	w := l.walk
	d := w.Drivers[op.Adapter]
	if d == nil {
		return nil, w.Workload.Errorf(op.Offset, "unknown adapter '%s'; there are: %s",
			op.Adapter, strings.Join(slices.Sorted(maps.Keys(w.Drivers)), ", "))
	}
	if err := vet(d, l.Phase, op); err != nil {
		missing, ok := errors.AsType[*driver.MissingSettingError](err)
		if !ok || w.MissingSetting == nil {
			return nil, w.place(op, err)
		}
		w.MissingSetting(missing.Warning)
	}
	options := []kernel.Option{w.Workload.OpProgram(l.Phase, op, &l.Asked)}
	if len(l.Phase.Ops) > manyOps {
		options = append(options, link.WithoutMachineCode())
	}
	prepared, err := l.Scope.Prepare("", options...)
	if err != nil {
		return nil, err
	}
	scope, err := l.Scope.Spawn(strings.ReplaceAll(op.Name, "/", "_"), prepared)
	if err != nil {
		return nil, w.unlessUnknowable(err)
	}
	if err := l.checkContract(op, scope); err != nil {
		return nil, err
	}
	program, err := ops.New(op, scope)
	if err != nil {
		return nil, w.place(op, err)
	}
	if len(l.Phase.Ops) > manyOps {
		program.ShareWires()
	}
	return program, nil
}

func (w *Walk) place(op *workload.Op, err error) error {
	offset := op.Offset
	if field, ok := errors.AsType[*driver.FieldError](err); ok {
		offset = field.Offset
	}
	return w.Workload.Errorf(offset, "op '%s': %w", op.Name, err)
}
