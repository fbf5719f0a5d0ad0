package ops

import (
	"errors"
	"fmt"
	"math"

	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// score puts the scores of the op's reply in the fiber's readings. It may give them and an error too.
func (s *State) score() error {
	rel, f := s.Plan.Relevancy, s.fiber
	if rel == nil {
		return nil
	}
	r, handles := &f.ranking, s.handles.Readings
	k, err := s.window("k", handles[1], 1)
	rows := k
	if err == nil && rel.R.Value != "" {
		rows, err = s.window("r", handles[2], k)
		handles = handles[1:]
	}
	if err != nil {
		return err
	}
	if rel.Wire.Value != "" {
		v, err := s.parts.Pull(handles[2])
		if err != nil {
			return err
		}
		r.readList(v)
	}
	if r.unread != nil {
		return fmt.Errorf("actual '%s': %w", rel.Actual, r.unread)
	}
	expected, err := s.parts.Pull(s.handles.Readings[0])
	if err == nil {
		err = r.readTruth(expected, k)
	}
	if err != nil {
		return fmt.Errorf("expected '%s': %w", rel.Expected.Value, err)
	}
	m, err := r.match(rows)
	if err != nil {
		return fmt.Errorf("actual '%s': %w", rel.Actual, err)
	}
	for _, g := range s.Plan.Gauges[:rel.Scores] {
		f.readings = append(f.readings, m.score(g.Name))
	}
	if rel.R.Value != "" && len(r.actual) != rows {
		return fmt.Errorf("the reply has %d ids, and 'r' says %d; without 'r', a reply may have any number", len(r.actual), rows)
	}
	return nil
}

// window reads k or r.
func (s *State) window(name string, h *link.Handle, least int) (int, error) {
	v, err := s.parts.Pull(h)
	if err != nil {
		return 0, err
	}
	x, err := numberOf(v)
	if err != nil {
		return 0, fmt.Errorf("'%s': %w", name, err)
	}
	if x < float64(least) || x > math.MaxInt32 || x != math.Trunc(x) {
		return 0, fmt.Errorf("'%s' must be a whole number of at least %d, not %v", name, least, x)
	}
	return int(x), nil
}

// matches says where the true ids stood in a reply.
type matches struct {
	// relevant counts the true ids, and returned the ids of the reply that were looked at.
	relevant, returned int
	// ranks has the place, from 1, at which each true id first came, in rising order.
	ranks []int
}

// match looks for the true ids among the first of the reply. An id that comes again takes a place, and earns nothing.
func (r *ranking) match(rows int) (matches, error) {
	m := matches{relevant: len(r.truth), returned: min(rows, len(r.actual)), ranks: r.ranks[:0]}
	for i, id := range r.actual[:m.returned] {
		if !id.isNumber() && r.numbered && m.relevant > 0 {
			return m, errors.New("the true ids are whole numbers, and an id of the reply is not, so it could never match")
		}
		if _, ok := r.truth[id]; ok {
			m.ranks = append(m.ranks, i+1)
			delete(r.truth, id)
		}
	}
	r.ranks = m.ranks
	return m, nil
}

// score gives NaN if there was nothing to find.
func (m matches) score(name string) float64 {
	hits, relevant, returned := float64(len(m.ranks)), float64(m.relevant), float64(m.returned)
	switch {
	case relevant == 0:
		return math.NaN()
	case hits == 0:
		return 0
	}
	var sum, ideal float64
	switch name {
	case plan.Precision:
		return hits / returned
	case plan.F1:
		return 2 * hits / (relevant + returned)
	case plan.ReciprocalRank:
		return 1 / float64(m.ranks[0])
	case plan.AveragePrecision:
		for i, rank := range m.ranks {
			sum += float64(i+1) / float64(rank)
		}
		return sum / relevant
	case plan.NDCG:
		for _, rank := range m.ranks {
			sum += 1 / math.Log2(float64(rank+1))
		}
		for i := range m.relevant {
			ideal += 1 / math.Log2(float64(i+2))
		}
		return sum / ideal
	default:
		return hits / relevant
	}
}
