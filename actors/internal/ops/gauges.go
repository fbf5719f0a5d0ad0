package ops

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// The names of errors.
const (
	verifyError    = "VerifyFailed"
	relevancyError = "RelevancyError"
	metricError    = "MetricError"
)

// maxReading is low enough that no sum of readings overflows.
const maxReading = 1e150

// Readings gives the values of the first gauges of the op in hand, with NaN for one that has none. A failed op has no
// metrics. It keeps its scores if it failed for what its reply held, or leaving out the poor replies would raise the mean.
func (f *Fiber) Readings(failure *driver.Error) []float64 {
	if failure != nil && failure.Name != verifyError && failure.Name != relevancyError {
		return nil
	}
	return f.readings
}

// measure evaluates the op's metrics, which follow its scores.
func (s *State) measure() *driver.Error {
	if s.Plan.Gauges == nil {
		return nil
	}
	f := s.fiber
	metrics := s.Plan.Gauges[len(f.readings):]
	var err error
	if f.readings, err = appendReadings(f.readings, &s.parts, metrics, s.handles.Readings[len(s.handles.Readings)-len(metrics):]); err != nil {
		return &driver.Error{Name: metricError, Err: err}
	}
	return nil
}

// ReadPhaseGauges evaluates a phase's own gauges and their labels in their scope, which is given the figures that it reads.
func ReadPhaseGauges(gauges []plan.Gauge, scope *scopetree.Scope, figures map[string]uint64) (values []float64, labels []string, _ error) {
	state, err := scope.NewState()
	if err != nil {
		return nil, nil, err
	}
	handles := link.HandlesOf(scope.Program())
	parts := handles.In(state)
	for name, n := range figures {
		if h := handles.Reply(name); h != nil {
			if err := parts.Set(h, link.U64(n)); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, h := range handles.Readings[len(gauges):] {
		v, err := parts.Pull(h)
		if err != nil {
			return nil, nil, err
		}
		labels = append(labels, v.String())
	}
	values, err = appendReadings(nil, &parts, gauges, handles.Readings)
	return values, labels, err
}

func appendReadings(values []float64, parts *link.HandleState, gauges []plan.Gauge, handles []*link.Handle) ([]float64, error) {
	for i := range gauges {
		v, err := parts.Pull(handles[i])
		x := math.NaN()
		if err == nil && !v.IsNone() {
			x, err = readingOf(&gauges[i], v)
		}
		if err != nil {
			return values, fmt.Errorf("metric '%s': %s", gauges[i].Name, link.WithoutText(err))
		}
		values = append(values, x)
	}
	return values, nil
}

func readingOf(g *plan.Gauge, v kernel.Value) (float64, error) {
	x, err := numberOf(v)
	switch {
	case err != nil:
		return 0, err
	case !(math.Abs(x) <= maxReading):
		return 0, fmt.Errorf("its value is %v, which cannot be added up", x)
	case x < 0 && g.Kind == plan.Counter:
		return 0, fmt.Errorf("its value is %v, and a counter cannot fall", x)
	case g.Scale > 0:
		x = math.Round(x*g.Scale) / g.Scale
	}
	return x + 0, nil // The sum turns -0 into 0.
}

// numberOf takes a number of any type, a bool, or text that spells a number, as servers often send.
func numberOf(v kernel.Value) (float64, error) {
	var room [40]byte
	switch text := strings.Trim(string(kernel.DisplayForm.Append(room[:0], v)), `" `); text {
	case "true":
		return 1, nil
	case "false":
		return 0, nil
	default:
		x, err := strconv.ParseFloat(text, 64)
		if err != nil && !errors.Is(err, strconv.ErrRange) { // The text is left out, since it may be a captured token.
			return 0, fmt.Errorf("its value, of type %s, is not a number", v.Type())
		}
		return x, nil
	}
}
