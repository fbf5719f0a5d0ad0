package meter

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pdrun/pdrun/fiber/report"
)

// ErrUnmeasured comes with the figures of a phase that had ops to run, ran to its end, and measured none.
var ErrUnmeasured = errors.New("nothing was measured, since no shard started an op after the warm-up and within the duration")

// Whole gives the figures and the verdicts of a phase from those of its parts, of which there is at least one. Complete
// says that no part is lacking.
func Whole(parts []Part, complete bool) (*report.Phase, error) {
	parts = slices.Clone(parts) // The tallies are needed only until this returns.
	first := &parts[0]
	var m *Meter
	var blamed blame
	for i := range parts {
		p := &parts[i]
		if err := p.open(); err != nil {
			return nil, p.wrap(err)
		}
		if i == 0 {
			m = New(Spec{Phase: p.outline(), Coords: p.Phase.Coords}, nil)
			m.own = p.Phase.Gauges // A run reads the phase's own gauges once, so they do not add up.
		}
		if p.Phase.Sharing != first.Phase.Sharing || !reflect.DeepEqual(p.outline(), m.spec.Phase) {
			return nil, p.wrap(fmt.Errorf("it has other ops, gauges or thresholds than in %s, or was shared in another way", first.Name))
		}
		if p.tally.WholeSchedule != first.tally.WholeSchedule {
			return nil, p.wrap(fmt.Errorf("it has other cycles, rates, concurrency or times than in %s; compare their environment variables", first.Name))
		}
		if err := p.addTo(m); err != nil {
			return nil, p.wrap(err)
		}
		blamed.add(p.tally.Blame)
		m.mostFibers += p.Phase.Concurrency
		complete = complete && p.Phase.Complete
	}
	busy, started := align(parts)
	whole := m.figuresOver(func(lastReply float64) (float64, float64, bool) { return wholeSpan(parts, busy, lastReply) })
	whole.Started, whole.Complete, whole.Sharing, whole.Thinks = started, complete, first.Phase.Sharing, first.Phase.Thinks
	var err error
	if whole.Timeline, err = wholeTimeline(parts, whole.Seconds); err != nil {
		return nil, err
	}
	m.conclude(whole, blamed)
	carryNotes(parts, whole)
	if complete && first.tally.HadOps && whole.Stopped == "" && whole.Count+whole.Skipped+whole.Missed == 0 {
		whole.Complete = false
		return whole, ErrUnmeasured
	}
	return whole, nil
}

func (p *Part) wrap(err error) error {
	return fmt.Errorf("%s: phase '%s': %w", p.Name, p.Phase.Name, err)
}

// align sets the offsets, and gives the parts that make up the span, and its start. A shard that had nothing to send
// does not lengthen the span.
func align(parts []Part) (busy []*Part, started time.Time) {
	anyBusy := slices.ContainsFunc(parts, func(p Part) bool { return p.tally.Cycles > 0 })
	for i := range parts {
		if p := &parts[i]; p.tally.Cycles > 0 || !anyBusy {
			busy = append(busy, p)
			if at := p.Phase.Started; !at.IsZero() && (started.IsZero() || at.Before(started)) {
				started = at
			}
		}
	}
	for _, p := range busy {
		if !p.Phase.Started.IsZero() {
			p.offset = p.Phase.Started.Sub(started).Seconds()
		}
	}
	return busy, started
}

// wholeSpan is [Meter.span] for a phase that runs from the first start of a part to the last end.
func wholeSpan(parts []Part, busy []*Part, lastReply float64) (seconds, rate float64, behind bool) {
	steady, dropped := true, false
	var cycles uint64
	for i := range parts {
		p := &parts[i]
		rate, cycles = rate+p.Phase.TargetRate, cycles+p.tally.Cycles
		steady = steady && (p.tally.Steady || p.Phase.TargetRate == 0 && p.tally.Cycles == 0)
		behind, dropped = behind || p.Phase.Behind, dropped || p.tally.Dropped || p.Phase.Missed > 0
	}
	var elapsed, lastStart, longest, spread float64
	for _, p := range busy {
		elapsed, seconds = max(elapsed, p.offset+p.tally.Elapsed.Seconds()), max(seconds, p.offset+p.Phase.Seconds)
		longest, spread = max(longest, p.Phase.Seconds), max(spread, p.offset)
		if p.tally.LastStart > 0 {
			lastStart = max(lastStart, p.offset+p.tally.LastStart.Seconds())
		}
	}
	switch rate = withoutNoise(rate); {
	case rate == 0 && !behind:
		return elapsed, 0, false
	case steady && rate > 0:
		if lastStart == 0 {
			lastStart = elapsed - lastReply
		}
		seconds, behind = steadySpan(cycles, rate, parts[0].tally.Duration, elapsed, lastStart-parts[0].tally.Lead.Seconds(), dropped)
		return seconds, rate, behind
	case isPunctual(spread, longest):
		return longest, rate, behind
	}
	return seconds, rate, true
}

// withoutNoise keeps twelve digits of a sum of shares, so that three thirds of a rate are that rate.
func withoutNoise(sum float64) float64 {
	if !(sum > 1e-9 && sum < 1e12) {
		return sum
	}
	scale := math.Pow10(11 - int(math.Floor(math.Log10(sum))))
	return math.Round(sum*scale) / scale
}

// carryNotes gives the whole what happened to its parts and no figure shows: stops, their faults, and warnings. Each
// stands once, under the first shard that had it.
func carryNotes(parts []Part, whole *report.Phase) {
	const stopped, mostWarnings = "stopped: ", 10
	var faults []string
	seen := map[string]bool{}
	for i := range parts {
		p := &parts[i]
		named := func(text string) string {
			if strings.HasPrefix(text, fmt.Sprintf("shard %d/", p.Shard)) {
				return text
			}
			return fmt.Sprintf("shard %d: %s", p.Shard, text)
		}
		rejudged := p.tally.Blame.faults(p.Phase)
		for _, why := range p.Phase.Faults {
			switch {
			case seen[why], slices.Contains(rejudged, why):
			case why != stopped+p.Phase.Stopped:
				faults = append(faults, named(why))
			case !seen[stopped]: // A phase heeds one reason to stop, and a fault comes before any other.
				whole.Stopped, seen[stopped] = named(p.Phase.Stopped), true
				faults = append(faults, stopped+whole.Stopped)
			}
			seen[why] = true
		}
		if whole.Stopped == "" && p.Phase.Stopped != "" {
			whole.Stopped = named(p.Phase.Stopped)
		}
		for _, text := range p.Phase.Warnings {
			if !seen[text] {
				whole.Warnings, seen[text] = append(whole.Warnings, named(text)), true
			}
		}
	}
	if more := len(whole.Warnings) - mostWarnings; more > 1 {
		whole.Warnings = append(whole.Warnings[:mostWarnings], fmt.Sprintf("the parts have %d more warnings", more))
	}
	whole.Faults = append(faults, whole.Faults...)
}
