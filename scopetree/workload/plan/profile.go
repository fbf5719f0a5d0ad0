package plan

import (
	"sort"
	"time"
)

// Profile is a value over the time of a phase, its warm-up included: straight lines between points, and level after the
// last. The first point is at 0, and two at one time make a jump.
type Profile []Point

// Point is the value of a Profile at a time.
type Point struct {
	At    time.Duration
	Value float64
}

// Paused is the rate at which no op is due.
func Paused() Profile { return Profile{{}} }

// At gives the value just after a time, and its change in a second.
func (p Profile) At(t time.Duration) (value, slope float64) {
	next := max(sort.Search(len(p), func(i int) bool { return p[i].At > t }), 1)
	from := p[next-1]
	if next < len(p) && p[next].At > from.At {
		slope = (p[next].Value - from.Value) / (p[next].At - from.At).Seconds()
	}
	return from.Value + float64(slope*(t-from.At).Seconds()), slope
}
