package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/actors/internal/contain"
	"github.com/pdrun/pdrun/actors/internal/delegation"
	"github.com/pdrun/pdrun/actors/internal/scenario"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// StartWorkload checks a workload and runs it beneath s, whose wires it sees, and which win over the file's defaults. Any
// number may run at once, each under a name that no live child of s has. It returns once the scope of the first phase is
// live, or the run has ended. Ending ctx cancels the run.
func (s *Scope) StartWorkload(ctx context.Context, name string, l Load) (*Run, error) {
	p, err := s.planOf(l)
	if err == nil && len(p.Root.Children) == 0 {
		return nil, ErrNoPhases
	}
	if share := delegation.Role(l.Workers).Share(); err == nil && share != nil { // Its coordinator has checked it.
		r, err := s.startShare(ctx, l.walk(name, p), l, share)
		return r, p.RedactError(err)
	}
	if err == nil {
		err = s.check(ctx, l.walk(name, p), l, func(*scopetree.Scope) error { return nil })
	}
	if err == nil {
		err = s.checkShard(ctx, l.walk(name, p), l)
	}
	if err != nil {
		return nil, err
	}
	r, err := s.start(ctx, l.walk(name, p), l)
	return r, p.RedactError(err)
}

// RunWorkload is StartWorkload beneath the root, and then Wait. The run is named after the workload's file, with a number
// if that name is taken. There is no report if the run could not start.
func (r *Runtime) RunWorkload(ctx context.Context, l Load) (*report.Report, error) {
	run, err := r.root.StartWorkload(ctx, l.Name(), l)
	for n := 2; errors.Is(err, scopetree.ErrDuplicateChild); n++ {
		run, err = r.root.StartWorkload(ctx, fmt.Sprint(l.Name(), "-", n), l)
	}
	if err != nil {
		return nil, err
	}
	return run.Wait()
}

// Name is that of the workload's file, without its directory and extension.
func (l Load) Name() string {
	if l.Workload == nil {
		return "workload"
	}
	_, file := filepath.Split(l.Workload.File())
	return cmp.Or(strings.ToValidUTF8(strings.TrimSuffix(file, filepath.Ext(file)), "_"), "workload")
}

// Outline is one scope of a workload.
type Outline struct {
	Path  string
	Wires []scopetree.Wiring
	// Table is set for a table, whose wires are its columns. It is such as "rows: 1000" or "per: orders".
	Table string
}

// CheckWorkload builds each scope of a workload once, as if it ran beneath s, and sends nothing. It gives each scope before
// those beneath it, with one turn of each loop and sweep. If [Load.Note] is set, an op that lacks only a setting such as its
// server is told to it, and is no error.
func (s *Scope) CheckWorkload(ctx context.Context, name string, l Load) (scopes []Outline, _ error) {
	p, err := s.planOf(l)
	if err != nil {
		return nil, err
	}
	add := func(scope *scopetree.Scope, table string) {
		scopes = append(scopes, Outline{scope.Path(), scope.Wirings(), table})
		for _, warning := range scope.Program().Warnings() {
			if l.Note != nil {
				l.Note(p.Redact(warning.Error()))
			}
		}
	}
	visit := func(scope *scopetree.Scope) error {
		if add(scope, ""); len(scopes) > 1 {
			return nil
		}
		return outlineTables(scope, p, add)
	}
	w := l.walk(name, p)
	w.MissingSetting = l.Note
	err = s.check(ctx, w, l, visit)
	return scopes, err
}

// planOf reads the workload for one run beneath s. On a worker, the coordinator's wires stand for those of s.
func (s *Scope) planOf(l Load) (p *plan.Plan, err error) {
	if s.life.Err() != nil {
		return nil, scopetree.ErrEnded
	}
	host := plan.Host{Scope: s.tree, OnSecret: l.Secret}
	if share := delegation.Role(l.Workers).Share(); share != nil {
		host = plan.Host{Wires: share.HostWires}
	}
	err = contain.Call(func() (err error) {
		host.Declarations = driver.Declarations(l.Drivers)
		p, err = l.Workload.Plan(host)
		return err
	})
	return p, err
}

func (s *Scope) check(ctx context.Context, w *scenario.Walk, l Load, visit func(*scopetree.Scope) error) error {
	known := scenario.PhaseNames(w.Workload.Root)
	for _, name := range l.Phases {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the scenario has no phase '%s'; it has: %s", name, strings.Join(known, ", "))
		}
	}
	if l.OnlyCycle != nil && len(l.Phases) == 0 && len(known) > 1 {
		return fmt.Errorf("replaying one cycle needs its phase; the scenario has: %s", strings.Join(known, ", "))
	}
	return w.Workload.RedactError(contain.Call(func() (err error) {
		drivers, endDrivers := driver.StartRun(l.Drivers)
		defer func() { err = errors.Join(err, endDrivers(false)) }()
		w.Drivers = drivers
		return w.Check(ctx, s.tree, visit)
	}))
}

func (l Load) walk(name string, p *plan.Plan) *scenario.Walk {
	w := &scenario.Walk{Name: name, Workload: p, Drivers: l.Drivers, Phases: l.Phases, Replays: l.OnlyCycle != nil, DryRun: l.DryRun != nil}
	if share := delegation.Role(l.Workers).Share(); share != nil {
		w.Layers, w.Options = share.Layers, share.Options
	}
	if l.isShard() {
		w.Timetable = l.timetable()
	}
	return w
}
