package scenario

import (
	"cmp"
	"math"
	"strconv"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// precision is how close a search brings a rate that holds and one that misses.
const precision = 1.05

// search looks for the highest rate at which a phase's thresholds hold. Each step halves the ratio between its bounds.
type search struct {
	plan.Search
	// held is the highest rate that has held, and missed the lowest that has not. Each is 0 while there is none.
	held, missed float64
	// cycles counts those that the steps so far were given, so that no two steps send the same op.
	cycles uint64
}

// next gives the rate of the next step, or 0 if the search is over. An end of the range is tried only if the steps reach it.
func (s *search) next() float64 {
	low, high := cmp.Or(s.held, s.Lowest), cmp.Or(s.missed, s.Highest)
	switch {
	case high > precision*low:
		rate, _ := strconv.ParseFloat(strconv.FormatFloat(math.Sqrt(low)*math.Sqrt(high), 'g', 3, 64), 64) // It has just been formatted.
		return rate
	case s.held == 0 && s.missed != s.Lowest:
		return s.Lowest
	case s.missed == 0 && s.held != s.Highest:
		return s.Highest
	default:
		return 0
	}
}

// nextSearchStep starts the phase at the search's next rate. A walk that sends no real load takes one step, at the lowest.
func (l *Level) nextSearchStep() (*Level, error) {
	if l.search == nil {
		l.search = &search{Search: *l.node.Children[0].Phase.Search}
	}
	rate := l.search.next()
	if l.walk.isSerial() {
		rate = l.search.Lowest
	}
	if rate == 0 || len(l.rest) == 0 {
		return nil, nil
	}
	child, err := l.enter(l.rest[0])
	if child != nil {
		child.SearchRate = rate
	}
	if !l.walk.isSerial() {
		l.rest = l.node.Children
	}
	return child, err
}

// EndSearchStep tells the search how its step went, and how many cycles it was given.
func (l *Level) EndSearchStep(held bool, cycles uint64) {
	s, stanza := l.parent.search, uint64(len(l.Phase.Stanza))
	if s.cycles += (cycles + stanza - 1) / stanza * stanza; held {
		s.held = l.SearchRate
	} else {
		s.missed = l.SearchRate
	}
}

// SearchResult gives what the level's search has found, or nil if it has made none.
func (l *Level) SearchResult() *report.Search {
	s := l.search
	if s == nil || l.walk.isSerial() {
		return nil
	}
	return &report.Search{
		Phase: l.node.Children[0].Name, Coords: report.CoordsOf(l.Coordinates(), l.walk.Workload.Redact),
		Rate: s.held, MissedRate: s.missed, Complete: s.next() == 0,
	}
}
