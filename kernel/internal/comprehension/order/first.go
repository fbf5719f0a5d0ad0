package order

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Measure spreads a continuous axis.
type Measure struct{}

var errMeasure = errors.New("continuous sources are not supported")

// Interval is the uniform measure from lo to hi.
func Interval(lo, hi float64, closed bool) (*Measure, error) { return nil, errMeasure }

// NewMeasure is a named distribution.
func NewMeasure(name string, params []float64) (*Measure, error) { return nil, errMeasure }

// IsMeasure says whether name is a distribution.
func IsMeasure(name string) bool {
	return slices.Contains([]string{"normal", "log_normal", "exponential", "pareto", "beta", "gamma", "uniform01"}, name)
}

// On restricts the measure.
func (m *Measure) On(lo, hi float64, closed bool) (*Measure, error) { return nil, errMeasure }

// Parse reads what follows "order".
func Parse(text string) (o Order, err error) {
	var count string
	o.Strategy, count, o.Counted = strings.Cut(strings.TrimSpace(text), "/")
	if o.Counted {
		o.Count, err = strconv.ParseUint(count, 10, 64)
	}
	return o, err
}

// String is the normal form.
func (o Order) String() string {
	if o.Counted {
		return fmt.Sprintf("%s/%d", o.Strategy, o.Count)
	}
	return o.Strategy
}

// Degenerate gives a warning, or "".
func (o Order) Degenerate(axes int) string { return "" }

// ByShape says that the order ignores an inner order with no count.
func (o Order) ByShape() bool { return o.Strategy == "halton" || o.Strategy == "shells" }

// Start begins the sequence; keep is the `where`, or nil.
func (o Order) Start(ctx context.Context, axes []Axis, keep func(Point) (bool, error)) (Points, error) {
	if o.Strategy != "lex" && o.Strategy != "" {
		return nil, fmt.Errorf("order %s is not supported", o.Strategy)
	}
	return &first{o: o, axes: axes, keep: keep, p: Point{make([]uint64, len(axes)), make([]float64, len(axes))},
		done: slices.ContainsFunc(axes, func(a Axis) bool { return a.Size == 0 })}, nil
}

type first struct {
	o             Order
	axes          []Axis
	keep          func(Point) (bool, error)
	p             Point
	started, done bool
	n             uint64
}

func (f *first) Next(ctx context.Context) (Point, bool, error) {
	for !f.done && !(f.o.Counted && f.n == f.o.Count) && ctx.Err() == nil {
		if f.started {
			k := len(f.axes) - 1
			for ; k >= 0 && f.p.Index[k]+1 == f.axes[k].Size; k-- {
				f.p.Index[k] = 0
			}
			if f.done = k < 0; f.done {
				break
			}
			f.p.Index[k]++
		}
		f.started = true
		if f.keep != nil {
			if ok, err := f.keep(f.p); err != nil {
				return f.p, false, err
			} else if !ok {
				continue
			}
		}
		f.n++
		return f.p, true, nil
	}
	return f.p, false, ctx.Err()
}
