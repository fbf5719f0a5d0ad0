package order

import (
	"fmt"
	"math"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Measure spreads the points of a continuous axis over an interval. It is immutable.
type Measure struct {
	cdf, quantile  func(float64) float64 // nil for a plain interval
	floor, ceiling float64               // the distribution's support
	lo, hi         float64
	openLo, openHi bool
	from, to       float64 // the probabilities at lo and hi
}

// Interval is the uniform measure from lo to hi, which is included if closed.
func Interval(lo, hi float64, closed bool) (*Measure, error) {
	if lo > hi || !value.IsFinite(hi-lo) {
		return nil, fmt.Errorf("the interval %v..%v must be finite, with its lower end first", lo, hi)
	}
	return &Measure{lo: lo, hi: hi, openHi: !closed}, nil
}

// parameters names a measure's parameters and gives their standard values. Those that are 0 may have any sign.
func parameters(name string) (names []string, standard []float64, ok bool) {
	switch name {
	case "normal":
		return []string{"mean", "sd"}, []float64{0, 1}, true
	case "log_normal":
		return []string{"mu", "sigma"}, []float64{0, 1}, true
	case "exponential":
		return []string{"rate"}, []float64{1}, true
	case "pareto":
		return []string{"scale", "shape"}, []float64{1, 1}, true
	case "beta":
		return []string{"a", "b"}, []float64{1, 1}, true
	case "gamma":
		return []string{"shape", "scale"}, []float64{1, 1}, true
	}
	return nil, nil, name == "uniform01"
}

// IsMeasure says whether NewMeasure knows the name.
func IsMeasure(name string) bool {
	_, _, ok := parameters(name)
	return ok
}

// NewMeasure is a named distribution, with all its parameters or none.
func NewMeasure(name string, params []float64) (*Measure, error) {
	names, standard, ok := parameters(name)
	switch {
	case !ok:
		return nil, fmt.Errorf("unknown measure '%s'", name)
	case len(params) == 0:
		params = standard
	case len(params) != len(names):
		return nil, fmt.Errorf("%s(%s) takes all its parameters or none, not %d", name, strings.Join(names, ", "), len(params))
	}
	var p [2]float64
	for i, x := range params {
		if !value.IsFinite(x) {
			return nil, fmt.Errorf("%s: %s must be finite, not %v", name, names[i], x)
		}
		if x <= 0 && standard[i] != 0 {
			return nil, fmt.Errorf("%s: %s must be above 0, not %v", name, names[i], x)
		}
		p[i] = x
	}
	m := distribution(name, p[0], p[1])
	m.lo, m.hi, m.to = m.floor, m.ceiling, 1
	return m, nil
}

func distribution(name string, a, b float64) *Measure {
	m := &Measure{ceiling: math.Inf(1)}
	switch name {
	case "normal":
		m.floor = math.Inf(-1)
		m.cdf = func(x float64) float64 { return normalCDF((x - a) / b) }
		m.quantile = func(p float64) float64 { return a + float64(b*libm.Probit(p)) }
	case "log_normal":
		m.openLo = true
		m.cdf = func(x float64) float64 { return normalCDF((libm.Log(x) - a) / b) }
		m.quantile = func(p float64) float64 { return libm.Exp(a + float64(b*libm.Probit(p))) }
	case "exponential":
		m.cdf = func(x float64) float64 { return 1 - libm.Exp(-a*x) }
		m.quantile = func(p float64) float64 { return -libm.Log(1-p) / a }
	case "pareto":
		m.floor = a
		m.cdf = func(x float64) float64 { return 1 - libm.Pow(a/x, b) }
		m.quantile = func(p float64) float64 { return a / libm.Pow(1-p, 1/b) }
	case "beta":
		m.ceiling, m.cdf = 1, betaCDF(a, b)
		m.quantile = func(p float64) float64 { return invert(m.cdf, p, 1) }
	case "gamma":
		cdf := gammaCDF(a)
		m.cdf = func(x float64) float64 { return cdf(x / b) }
		m.quantile = func(p float64) float64 { return b * invert(cdf, p, math.MaxFloat64) }
	default:
		same := func(x float64) float64 { return x }
		m.ceiling, m.cdf, m.quantile = 1, same, same
	}
	return m
}

// On gives the measure restricted to the interval from lo to hi, which is included if closed.
func (m *Measure) On(lo, hi float64, closed bool) (*Measure, error) {
	if plain, err := Interval(lo, hi, closed); err != nil || m.cdf == nil {
		return plain, err
	}
	if hi < m.floor || lo > m.ceiling {
		return nil, fmt.Errorf("the interval %v..%v lies outside the measure's values, %v..%v", lo, hi, m.floor, m.ceiling)
	}
	on := *m
	on.lo, on.hi, on.openLo, on.openHi = lo, hi, false, !closed
	on.from, on.to = m.probability(lo), m.probability(hi)
	return &on, nil
}

func (m *Measure) probability(x float64) float64 {
	switch {
	case x <= m.floor:
		return 0
	case x >= m.ceiling:
		return 1
	}
	return m.cdf(x)
}

// at gives the value for u, from 0 to below 1.
func (m *Measure) at(u float64) float64 {
	if m.cdf == nil {
		return m.inside(m.lo + float64(u*(m.hi-m.lo)))
	}
	return m.inside(m.quantile(m.from + float64(u*(m.to-m.from))))
}

func (m *Measure) end(upper bool) float64 {
	if upper {
		return m.inside(m.hi)
	}
	return m.inside(m.lo)
}

// inside clamps x to the interval, and moves it off an open end.
func (m *Measure) inside(x float64) float64 {
	switch x = min(max(x, m.lo), m.hi); {
	case x == m.lo && m.openLo:
		return math.Nextafter(x, m.hi)
	case x == m.hi && m.openHi:
		return math.Nextafter(x, m.lo)
	}
	return x
}
