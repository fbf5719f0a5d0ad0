package report

import (
	"fmt"
	"math"
	"strings"
)

// The edges of a chart's plot, in the units of the viewBox in page.html.
const plotLeft, plotRight, plotTop, plotBottom = 62, 496, 12, 212

// chart is a line chart, laid out for the template.
type chart struct {
	Title, XLabel  string
	XTicks, YTicks []tick
	Lines          []line
}

type tick struct {
	At    float64
	Label string
}

type point struct{ X, Y float64 }

// line has its style's name in the page, and its data. Plot fills in the rest.
type line struct {
	Name, Style string
	data        []point
	Points      string
	Dots        []point
	Marks       []mark
}

// mark is a text beside a point.
type mark struct {
	point
	Text string
}

// axis gives the ticks, in rising order, of which the first and the last are its ends.
type axis struct {
	ticks []tick
	log   bool
}

// linear runs from 0 to a round value.
func linear(top float64, label func(float64) string) (a axis) {
	if top = min(top, 1e15); top < 1e-6 {
		top = 1
	}
	step := math.Pow10(int(math.Floor(math.Log10(top / 6))))
	for _, factor := range []float64{1, 2, 5, 10} {
		if top/(step*factor) <= 6 {
			step *= factor
			break
		}
	}
	for i := range int(math.Ceil(top/step-0.01)) + 1 {
		a.ticks = append(a.ticks, tick{float64(i) * step, label(float64(i) * step)})
	}
	return a
}

// times is an axis of milliseconds, logarithmic if a linear one would flatten the low values.
func times(lines []line) axis {
	low, high := math.Inf(1), extent(lines).Y
	for _, l := range lines {
		for _, p := range l.data {
			low = min(low, max(p.Y, 1e-4))
		}
	}
	if high < 30*low {
		return linear(high, duration)
	}
	a := axis{log: true}
	for e := int(math.Floor(math.Log10(low))); e <= int(math.Ceil(math.Log10(high))); e++ {
		a.ticks = append(a.ticks, tick{math.Pow10(e), duration(math.Pow10(e))})
	}
	return a
}

func extent(lines []line) (top point) {
	for _, l := range lines {
		for _, p := range l.data {
			top = point{max(top.X, p.X), max(top.Y, p.Y)}
		}
	}
	return top
}

func (a axis) place(v, from, to float64) float64 {
	low, high := a.ticks[0].At, a.ticks[len(a.ticks)-1].At
	if v = min(max(v, low), high); a.log {
		v, low, high = math.Log(v), math.Log(low), math.Log(high)
	}
	return math.Round(10*(from+float64((v-low)/(high-low)*(to-from)))) / 10
}

func plot(title, xLabel string, x, y axis, lines []line) chart {
	const maxDots = 16
	c := chart{Title: title, XLabel: xLabel}
	for _, t := range x.ticks {
		c.XTicks = append(c.XTicks, tick{x.place(t.At, plotLeft, plotRight), t.Label})
	}
	for _, t := range y.ticks {
		c.YTicks = append(c.YTicks, tick{y.place(t.At, plotBottom, plotTop), t.Label})
	}
	for _, l := range lines {
		var points strings.Builder
		for _, p := range l.data {
			at := point{x.place(p.X, plotLeft, plotRight), y.place(p.Y, plotBottom, plotTop)}
			fmt.Fprintf(&points, "%g,%g ", at.X, at.Y)
			if len(l.data) <= maxDots {
				l.Dots = append(l.Dots, at)
			}
		}
		if l.Points = points.String(); l.Points != "" {
			c.Lines = append(c.Lines, l)
		}
	}
	return c
}
