package meter

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/pdrun/pdrun/fiber/report"
)

// grid places the intervals of many parts. Parts tick at nearly the same times after their starts, so it takes the
// intervals of the part that ran longest, and goes on from there in strides. An interval cannot be split, so a part
// that started later is moved by whole strides.
type grid struct {
	model  []report.Interval
	stride float64
	// joined is how many places make an interval of the whole.
	joined int
}

func (g *grid) shift(p *Part) float64 { return math.Round(p.offset / g.stride) }

func (g *grid) place(p *Part, in report.Interval) int {
	after := sort.Search(len(g.model), func(i int) bool { return g.model[i].Start > in.Start+in.Seconds/2 })
	return (max(after-1, 0) + int(g.shift(p))) / g.joined
}

func (g *grid) start(place int) float64 {
	known := min(place*g.joined, len(g.model)-1)
	return g.model[known].Start + float64(float64(place*g.joined-known)*g.stride)
}

// wholeTimeline merges the histograms of the parts' intervals. The whole lasts at least so many seconds.
func wholeTimeline(parts []Part, seconds float64) ([]report.Interval, error) {
	longest := slices.MaxFunc(parts, func(a, b Part) int { return cmp.Compare(a.tally.Elapsed, b.tally.Elapsed) })
	g := grid{model: longest.Phase.Timeline, stride: longest.tally.Stride.Seconds(), joined: 1}
	var end, farthest float64
	for i := range parts {
		p := &parts[i]
		end, farthest = max(end, float64(g.shift(p)*g.stride)+p.tally.Elapsed.Seconds()), max(farthest, g.shift(p))
	}
	for int(farthest)/g.joined+len(g.model)/g.joined > maxIntervals+1 {
		g.joined *= 2
	}
	// Until the end, the Rate of a slot counts its cycles.
	var slots []slot
	var scratch histograms
	for i := range parts {
		p := &parts[i]
		var meant, paced float64
		for j, in := range p.Phase.Timeline {
			times, err := p.tally.Timeline[j].samples(in.Count, &scratch.response)
			if err != nil {
				return nil, p.wrap(err)
			}
			at := g.place(p, in)
			slots = append(slots, make([]slot, max(at+1-len(slots), 0))...)
			s := &slots[at]
			s.times.add(times, &scratch.service)
			s.Count, s.Errors, s.Rate = s.Count+in.Count, s.Errors+in.Errors, s.Rate+math.Round(in.Rate*in.Seconds)
			meant, paced = meant+float64(in.TargetRate*in.Seconds), paced+in.Seconds
			if j+1 == len(p.Phase.Timeline) || g.place(p, p.Phase.Timeline[j+1]) != at {
				s.TargetRate, meant, paced = s.TargetRate+meant/cmp.Or(paced, 1), 0, 0
			}
		}
	}
	end = max(end, seconds)
	for i := range slices.Backward(slots) {
		s := &slots[i]
		s.Start = g.start(i)
		s.Seconds, end = max(end-s.Start, 0), s.Start
		s.Response, s.TargetRate = s.times.samples(&scratch.response).latency(), math.Round(1e6*s.TargetRate)/1e6
		if s.Seconds > 0 {
			s.Rate /= s.Seconds
		} else {
			s.Rate = 0
		}
	}
	return intervals(slots), nil
}
