package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// The externs of a phase's scope that win over the file, once they have been written.
const (
	TargetRate        = "target_rate"
	TargetConcurrency = "target_concurrency"
)

// TargetWire is the name of a target's extern. It steps aside if the file or the host has a wire of the target's own name.
func (p *Plan) TargetWire(target string) string {
	if slices.Contains(p.Targets, target) {
		return target
	}
	return "__" + target
}

// Stage is a time in which the rate or the concurrency moves in a straight line. One that it leaves out stays level.
type Stage struct{ Duration, Rate, Concurrency Setting }

// CheckTarget refuses a value that the extern of that name cannot steer a phase with. Any other name passes.
func CheckTarget(name string, x float64) error {
	switch {
	case name == TargetRate && (!(x >= 0) || math.IsInf(x, 0)):
		return fmt.Errorf("%s must be a number of ops a second, not %v", name, x)
	case name == TargetConcurrency && x > maxConcurrency:
		return fmt.Errorf("%s must be a whole number from 0 to 100,000, not %.0f", name, x)
	default:
		return nil
	}
}

// Controls gives a running phase's schedule with the rate and the concurrency that its wires ask for now.
func (p *Plan) Controls(phase *Phase, scope *scopetree.Scope, s Schedule) (Schedule, error) {
	r, err := p.newRenderer(phase, scope)
	if err != nil {
		return s, err
	}
	r.controls(&s)
	return s, r.err
}

// ControlSources lists the cells whose writes can change what Controls gives.
func (p *Plan) ControlSources(phase *Phase, scope *scopetree.Scope) ([]link.Notifier, error) {
	r := &renderer{scope: scope, handles: link.HandlesOf(scope.Program())}
	cells := r.sources(phase.Rate, phase.Concurrency)
	for _, stage := range phase.Stages {
		cells = append(cells, r.sources(stage.Rate, stage.Concurrency)...)
	}
	for _, name := range []string{TargetRate, TargetConcurrency} {
		target, err := scope.Sources(p.TargetWire(name))
		cells, r.err = append(cells, target...), cmp.Or(r.err, err)
	}
	return cells, r.err
}

func (r *renderer) sources(settings ...Setting) (cells []link.Notifier) {
	for _, s := range settings {
		for _, segment := range s.Template {
			if segment.Hole >= 0 {
				more, err := r.scope.SourcesOf(r.handles.Holes[segment.Hole])
				cells, r.err = append(cells, more...), cmp.Or(r.err, err)
			}
		}
	}
	return cells
}

// controls reads the rate and the concurrency. Either may be 0, for a pause, if it reads a cell or has stages. A rate that
// can only ever be 0 means no pacing.
func (r *renderer) controls(s *Schedule) {
	phase := r.phase
	s.Rate, s.Concurrency = 0, 1
	r.rate(phase.Rate, &s.Rate)
	if s.RateProfile = r.profile(s, s.Rate, r.rate, func(stage Stage) Setting { return stage.Rate }); s.RateProfile == nil &&
		s.Rate == 0 && len(r.sources(phase.Rate)) > 0 {
		s.RateProfile = Paused()
	}
	s.Poisson = phase.Poisson && s.Rates() != nil

	staged, fibers := slices.ContainsFunc(phase.Stages, func(stage Stage) bool { return stage.Concurrency.Template != nil }), 1.0
	if staged {
		fibers = 0
	} else if phase.Search != nil {
		fibers = searchConcurrency
	}
	if staged || len(r.sources(phase.Concurrency)) > 0 {
		r.fibers(phase.Concurrency, &fibers)
	} else {
		read(r, phase.Concurrency, &fibers, fibersFrom(1), "'concurrency' must be a whole number from 1 to 100,000")
	}
	s.Concurrency, s.FiberProfile = int(fibers), r.profile(s, fibers, r.fibers, func(stage Stage) Setting { return stage.Concurrency })
	if s.Asked = (Profiles{s.Rates(), s.FiberProfile}); s.FiberProfile == nil {
		s.Asked.Fibers = Profile{{Value: fibers}}
	}

	if rate, set := r.target(TargetRate); set {
		s.Rate, s.RateProfile = rate, Profile{{Value: rate}}
	}
	if fibers, set := r.target(TargetConcurrency); set {
		s.Concurrency, s.FiberProfile = int(fibers), nil
	}
}

func (r *renderer) rate(s Setting, rate *float64) {
	read(r, s, rate, func(text string) (float64, bool) { return amount(strings.TrimSuffix(text, "/s")) }, "'rate' must be a number of ops a second")
}

func (r *renderer) fibers(s Setting, fibers *float64) {
	read(r, s, fibers, fibersFrom(0), "'concurrency' must be a whole number from 0 to 100,000")
}

func fibersFrom(least uint64) func(string) (float64, bool) {
	return func(text string) (float64, bool) {
		n, ok := whole(text)
		return float64(n), ok && n >= least && n <= maxConcurrency
	}
}

// profile follows one setting through the stages, from its value in the warm-up. It is nil if no stage has that setting.
func (r *renderer) profile(s *Schedule, value float64, read func(Setting, *float64), of func(Stage) Setting) Profile {
	if !slices.ContainsFunc(r.phase.Stages, func(stage Stage) bool { return of(stage).Template != nil }) {
		return nil
	}
	p := Profile{{0, value}, {s.Warmup, value}}
	for i, stage := range r.phase.Stages {
		read(of(stage), &value)
		p = append(p, Point{s.Warmup + s.StageEnds[i], value})
	}
	return p
}

func (r *renderer) target(name string) (value float64, set bool) {
	v, err := r.scope.Pull(r.plan.TargetWire(name))
	if err == nil && !v.IsNone() {
		if value, err = kernel.As[float64](v); err == nil {
			err = CheckTarget(name, value)
		}
	}
	r.err = cmp.Or(r.err, err)
	return value, err == nil && !v.IsNone()
}
