package plan

import (
	"cmp"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree"
)

const (
	maxConcurrency = 100_000
	// searchConcurrency is the default in a search, which with one fiber would find only the limit of that fiber.
	searchConcurrency = 64
	defaultGrace      = 5 * time.Second
	// maxTime keeps the sum of a phase's times within a time.Duration.
	maxTime = 10 * 365 * 24 * time.Hour
)

// Schedule is a phase's Settings as numbers.
type Schedule struct {
	// Ops is the number of cycles to run, from Start. It is unlimited if the phase gives a duration and no cycles.
	Start, Ops  uint64
	Concurrency int
	// Rate is ops a second in all, or 0 for no pacing. RateProfile and FiberProfile, if set, stand for it and Concurrency.
	Rate                             float64
	RateProfile, FiberProfile        Profile
	Poisson                          bool
	Duration, Warmup, Grace, Timeout time.Duration
	// Asked is the rate and the concurrency by the file alone, whatever the targets hold.
	Asked Profiles
	// StageEnds count from the end of the warm-up.
	StageEnds []time.Duration
	// Counted says that the phase gives its cycles.
	Counted bool
	// Fewest is the number of ops that run even after the duration, as an open-ended cursor asks.
	Fewest uint64
}

// Rates gives the rate over time, or nil for no pacing.
func (s Schedule) Rates() Profile {
	if s.RateProfile == nil && s.Rate > 0 {
		return Profile{{Value: s.Rate}}
	}
	return s.RateProfile
}

// Fibers is the concurrency at a time. A ramp to or from 0 has a fiber throughout.
func (s Schedule) Fibers(t time.Duration) int {
	if s.FiberProfile == nil {
		return s.Concurrency
	}
	value, slope := s.FiberProfile.At(t)
	if slope != 0 {
		value = max(value, 1)
	}
	return int(math.Round(value))
}

// renderer reads Settings in a scope, and keeps the first error.
type renderer struct {
	plan    *Plan
	phase   *Phase
	scope   *scopetree.Scope
	handles *link.Handles
	state   link.HandleState
	err     error
}

func (p *Plan) newRenderer(phase *Phase, scope *scopetree.Scope) (*renderer, error) {
	st, err := scope.NewState()
	if err != nil {
		return nil, err
	}
	handles := link.HandlesOf(scope.Program())
	return &renderer{plan: p, phase: phase, scope: scope, handles: handles, state: handles.In(st)}, nil
}

// Schedule renders a phase's Settings in its scope.
func (p *Plan) Schedule(phase *Phase, scope *scopetree.Scope) (Schedule, error) {
	r, err := p.newRenderer(phase, scope)
	if err != nil {
		return Schedule{}, err
	}
	s := Schedule{Ops: uint64(len(phase.Stanza)), Grace: defaultGrace}
	read(r, phase.Start, &s.Start, whole, "'start' must be a whole number")
	read(r, phase.Duration, &s.Duration, positiveSpan, "'duration' must be a time above 0, such as 30s or 5m")
	read(r, phase.Timeout, &s.Timeout, positiveSpan, "a phase's 'timeout' must be a time above 0, such as 30s or 5m")
	read(r, phase.Warmup, &s.Warmup, span, "'warmup' must be a time such as 30s or 5m")
	read(r, phase.Grace, &s.Grace, span, "'grace' must be a time such as 30s or 5m")
	r.stageTimes(&s)
	r.controls(&s)
	read(r, phase.Cycles, &s.Ops, func(text string) (uint64, bool) {
		n, ok := whole(text)
		if phase.CountsOps {
			return n, ok
		}
		high, ops := bits.Mul64(n, uint64(len(phase.Stanza)))
		return ops, ok && high == 0
	}, "'cycles' must be a whole number that makes fewer than 2^64 ops")
	if s.Counted = phase.Cycles.Template != nil; !s.Counted {
		r.cursors(&s)
	}
	if s.Start > math.MaxUint64-s.Ops && r.err == nil {
		r.err = p.Errorf(phase.Start.Offset, "the cycles from 'start' on go past the largest u64")
	}
	if !s.Counted && s.Duration > 0 {
		s.Ops = math.MaxUint64 - s.Start
	}
	return s, r.err
}

func (r *renderer) stageTimes(s *Schedule) {
	for _, stage := range r.phase.Stages {
		var d time.Duration
		read(r, stage.Duration, &d, span, "a stage's 'duration' must be a time such as 30s or 5m")
		s.Duration = min(s.Duration+d, maxTime)
		s.StageEnds = append(s.StageEnds, s.Duration)
	}
	if len(s.StageEnds) > 0 && s.Duration == 0 && r.err == nil {
		r.err = r.plan.Errorf(r.phase.Stages[0].Duration.Offset, "the stages take no time at all; a jump needs a stage after it")
	}
}

func (r *renderer) text(v kernel.Value, err error) string {
	r.err = cmp.Or(r.err, err)
	return v.String()
}

// read leaves the value alone if the setting is absent.
func read[T any](r *renderer, s Setting, value *T, parse func(string) (T, bool), want string) {
	if s.Template == nil {
		return
	}
	var text strings.Builder
	for _, segment := range s.Template {
		if text.WriteString(segment.Literal); segment.Hole >= 0 {
			text.WriteString(r.text(r.state.Pull(r.handles.Holes[segment.Hole])))
		}
	}
	parsed, ok := parse(strings.TrimSpace(text.String()))
	if ok {
		*value = parsed
	} else if r.err == nil {
		r.err = r.plan.Errorf(s.Offset, "%s, not '%s'%s", want, r.plan.Redact(text.String()), r.plan.Redact(s.Hint))
	}
}

func whole(text string) (uint64, bool) {
	n, err := numeral.ParseCount(text)
	return n, err == nil
}

func amount(text string) (float64, bool) {
	n, err := numeral.ParseAmount(text)
	return n, err == nil
}

func span(text string) (time.Duration, bool) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > maxTime {
		return 0, false
	}
	return d, true
}

func positiveSpan(text string) (time.Duration, bool) {
	d, ok := span(text)
	return d, ok && d > 0
}
