package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type group struct {
	name string
	rows []row
}

// row is one line of the table: pdrun's cost against a peer's.
type row struct {
	name, work string
	unit       string
	target     target
	runs       int    // of each side; odd, so that the median is a real run
	tags       string // build tags that the measuring process needs
	skip       string // why this machine cannot measure the row
	// prepare builds both sides and checks that they do the same work.
	prepare func(*builder) (ours, peer sample, err error)
}

// sample does the work once and returns its cost in the row's unit.
type sample func() (float64, error)

// figures are the median costs.
type figures struct{ Ours, Peer float64 }

// measure interleaves the sides, and swaps their order each round, so that a slow spell hits both alike.
func (r row) measure(b *builder) (figures, error) {
	ours, peer, err := r.prepare(b)
	if err != nil {
		return figures{}, err
	}
	sides := [2]sample{ours, peer}
	var costs [2][]float64
	for round := range r.runs {
		for _, side := range [2]int{round % 2, 1 - round%2} {
			cost, err := sides[side]()
			if err != nil {
				return figures{}, err
			}
			costs[side] = append(costs[side], cost)
		}
	}
	return figures{median(costs[0]), median(costs[1])}, nil
}

// measureInOwnBuild has a build of this program with the row's tags do the measuring.
func (r row) measureInOwnBuild(b *builder) (f figures, err error) {
	self, err := b.build(".", ".", r.tags)
	if err != nil {
		return f, err
	}
	out, err := process{self, "-raw", "-only", r.name}.command().Output()
	if err != nil {
		return f, err
	}
	err = json.Unmarshal(out, &f)
	return f, err
}

func median(costs []float64) float64 {
	slices.Sort(costs)
	return costs[len(costs)/2]
}

// target bounds our share of the peer's cost, or how many times faster we are, or how much more we cost.
type target struct {
	atMost, timesFaster float64
	moreBy              float64 // in the row's unit
	orUnder             float64 // in the row's unit; our cost under this holds the target whatever the ratio
	under               float64 // in the row's unit; a bound on our cost alone
	bothUnder           float64 // in the row's unit; alone, or beside one of the others
}

func (t target) judge(f figures) (ratio float64, held bool) {
	ratio, held = f.Ours/f.Peer, true
	switch {
	case t.atMost > 0:
		held = ratio <= t.atMost
	case t.timesFaster > 0:
		ratio = f.Peer / f.Ours
		held = ratio >= t.timesFaster
	case t.moreBy > 0:
		held = f.Ours-f.Peer <= t.moreBy
	case t.under > 0:
		held = f.Ours < t.under
	}
	return ratio, (held || f.Ours < t.orUnder) && (t.bothUnder == 0 || max(f.Ours, f.Peer) < t.bothUnder)
}

func (t target) String() string {
	var bounds []string
	switch {
	case t.atMost > 0:
		bounds = append(bounds, fmt.Sprintf("<= %g", t.atMost))
	case t.timesFaster > 0:
		bounds = append(bounds, fmt.Sprintf(">= %g times", t.timesFaster))
	case t.moreBy > 0:
		bounds = append(bounds, fmt.Sprintf("<= %g more", t.moreBy))
	case t.under > 0:
		bounds = append(bounds, fmt.Sprintf("ours < %g", t.under))
	}
	if t.orUnder > 0 {
		bounds = append(bounds, fmt.Sprintf("or ours < %g", t.orUnder))
	}
	if t.bothUnder > 0 {
		bounds = append(bounds, fmt.Sprintf("both < %g", t.bothUnder))
	}
	return strings.Join(bounds, ", ")
}
