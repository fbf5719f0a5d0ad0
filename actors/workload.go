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
)

// StartWorkload checks a workload and runs it beneath s, whose wires it sees. Any number may run at once, each under a name
// that no live child of s has. It returns once the scope of the first phase is live, or the run has ended. Ending ctx
// cancels the run.
func (s *Scope) StartWorkload(ctx context.Context, name string, l Load) (*Run, error) {
	if delegation.Role(l.Workers).Share() == nil { // A worker's share has been checked by its coordinator.
		if err := s.check(ctx, name, l, func(*scopetree.Scope) {}, nil); err != nil {
			return nil, err
		}
	}
	r, err := s.start(ctx, name, l)
	return r, l.Workload.RedactError(err)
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
	_, file := filepath.Split(l.Workload.File)
	return cmp.Or(strings.ToValidUTF8(strings.TrimSuffix(file, filepath.Ext(file)), "_"), "workload")
}

// Outline is one scope of a workload.
type Outline struct {
	Path  string
	Wires []scopetree.Wiring
}

// CheckWorkload builds each scope of a workload once, as if it ran beneath s, and sends nothing. It gives each scope before
// those beneath it, with one turn of each loop and sweep. If [Load.Note] is set, an op that lacks only a setting such as its
// server is told to it, and is no error.
func (s *Scope) CheckWorkload(ctx context.Context, name string, l Load) (scopes []Outline, _ error) {
	visit := func(scope *scopetree.Scope) { scopes = append(scopes, Outline{scope.Path(), scope.Wirings()}) }
	err := s.check(ctx, name, l, visit, l.Note)
	return scopes, err
}

func (s *Scope) check(ctx context.Context, name string, l Load, visit func(*scopetree.Scope), missingSetting func(warning string)) error {
	if l.Workload == nil || l.Workload.Root == nil {
		return errors.New("there is no workload: make one with workload.Load")
	}
	known := scenario.PhaseNames(l.Workload.Root)
	for _, name := range l.Phases {
		if !slices.Contains(known, name) {
			return fmt.Errorf("the scenario has no phase '%s'; it has: %s", name, strings.Join(known, ", "))
		}
	}
	if l.OnlyCycle != nil && len(l.Phases) == 0 && len(known) > 1 {
		return fmt.Errorf("replaying one cycle needs its phase; the scenario has: %s", strings.Join(known, ", "))
	}
	if s.life.Err() != nil {
		return scopetree.ErrEnded
	}
	return l.Workload.RedactError(contain.Call(func() (err error) {
		w := l.walk(name)
		drivers, endDrivers := driver.StartRun(l.Drivers)
		defer func() { err = errors.Join(err, endDrivers(false)) }()
		w.Drivers, w.MissingSetting = drivers, missingSetting
		return w.Check(ctx, s.tree, visit)
	}))
}

func (l Load) walk(name string) *scenario.Walk {
	w := &scenario.Walk{Name: name, Workload: l.Workload, Drivers: l.Drivers, Phases: l.Phases, DryRun: l.DryRun != nil}
	if share := delegation.Role(l.Workers).Share(); share != nil {
		w.Layers, w.Options = share.Layers, share.Options
	}
	return w
}
