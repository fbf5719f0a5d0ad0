package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
)

// GaugeUnit is the unit of a [Verdict] on a gauge.
const GaugeUnit = "gauge"

// Gauge sums up the values that were recorded under a name. Two of them merge into what one would have recorded.
type Gauge struct {
	Name string `json:"name"`
	// Kind is gauge, counter, histogram, or score for one of a relevancy.
	Kind string `json:"kind"`
	Unit string `json:"unit,omitempty"`
	// Cell has the labels of a phase's own gauge.
	Cell Coords `json:"cell,omitempty"`
	// Count is the number of values. While it is 0, the other figures mean nothing.
	Count uint64  `json:"count"`
	Sum   float64 `json:"sum"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	// Last is the value at the highest cycle, which is LastCycle.
	Last      float64 `json:"last"`
	LastCycle uint64  `json:"last_cycle"`
	// Bins is set for a histogram or a score.
	Bins Bins `json:"bins,omitempty"`

	// lost is what rounding has left out of Sum, so that the error does not grow with Count.
	lost float64
}

// Bins count the values that round to each number of three digits. In JSON they are a list of values with their counts.
type Bins map[float64]uint64

// Record adds a finite value.
func (g *Gauge) Record(value float64, cycle uint64, binned bool) {
	g.Merge(Gauge{Count: 1, Sum: value, Min: value, Max: value, Last: value, LastCycle: cycle})
	if binned {
		g.count(rounded(value, 3), 1)
	}
}

// Merge adds the values of another gauge. It keeps its own name, kind, unit and cell.
func (g *Gauge) Merge(other Gauge) {
	if other.Count == 0 {
		return
	}
	if g.Count == 0 {
		g.Min, g.Max = other.Min, other.Max
	}
	if g.Count == 0 || other.LastCycle >= g.LastCycle {
		g.Last, g.LastCycle = other.Last, other.LastCycle
	}
	g.Count, g.Min, g.Max = g.Count+other.Count, min(g.Min, other.Min), max(g.Max, other.Max)
	sum, lost := twoSum(g.Sum, other.Sum)
	g.Sum, g.lost = twoSum(sum, lost+g.lost+other.lost)
	for value, n := range other.Bins {
		g.count(value, n)
	}
}

// twoSum gives a rounded sum, and exactly what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	ofB := sum - a
	return sum, (a - (sum - ofB)) + (b - ofB)
}

func (g *Gauge) count(bin float64, n uint64) {
	if g.Bins == nil {
		g.Bins = Bins{}
	}
	g.Bins[bin] += n
}

// Mean is rounded to 15 digits, so that the mean of 0.7 and 0.1 meets a limit of 0.4.
func (g *Gauge) Mean() float64 {
	return min(max(rounded(g.Sum/float64(max(g.Count, 1)), 15), g.Min), g.Max)
}

// Value is the figure that the gauge stands for: the sum of a counter, and the mean of any other.
func (g *Gauge) Value() float64 {
	if g.Kind == "counter" {
		return g.Sum
	}
	return g.Mean()
}

// At gives the value, to three digits, that a percentage of a histogram's values did not exceed.
func (g *Gauge) At(percent float64) float64 {
	rank, seen := math.Ceil(rounded(percent*float64(g.Count)/100, 15)), uint64(0)
	for _, value := range slices.Sorted(maps.Keys(g.Bins)) {
		if seen += g.Bins[value]; float64(seen) >= rank && percent < 100 {
			return min(max(value, g.Min), g.Max)
		}
	}
	return g.Max
}

// rounded keeps so many significant decimal digits.
func rounded(v float64, digits int) float64 {
	var room [32]byte
	v, _ = strconv.ParseFloat(string(strconv.AppendFloat(room[:0], v, 'e', digits-1, 64)), 64) // It reads what it wrote.
	return v
}

// MarshalJSON adds the mean, which is not read back.
func (g Gauge) MarshalJSON() ([]byte, error) {
	type fields Gauge
	var mean *float64
	if g.Count > 0 {
		mean = new(g.Mean())
	}
	return json.Marshal(struct {
		fields
		Mean *float64 `json:"mean"`
	}{fields(g), mean})
}

type bin struct {
	Value float64 `json:"value"`
	Count uint64  `json:"count"`
}

// MarshalJSON lists the bins in rising order.
func (b Bins) MarshalJSON() ([]byte, error) {
	list := make([]bin, 0, len(b))
	for value, n := range b {
		list = append(list, bin{value, n})
	}
	slices.SortFunc(list, func(x, y bin) int { return cmp.Compare(x.Value, y.Value) })
	return json.Marshal(list)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (b *Bins) UnmarshalJSON(data []byte) error {
	var list []bin
	err := json.Unmarshal(data, &list)
	*b = make(Bins, len(list))
	for _, each := range list {
		(*b)[each.Value] += each.Count
	}
	return err
}
