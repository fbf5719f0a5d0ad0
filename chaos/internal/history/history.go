// Package history plays rounds that record each call on a random scope tree, and then check each cell's history.
package history

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/chaos/internal/round"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// play is a random tree, tasks that run on it all at once, and then the checks.
type play struct {
	*round.Round
	start time.Time

	top     *node
	nodes   []*node
	clients []*client
	// commits is what the tasks were told that they committed. A data set cut short commits from minRows to maxRows.
	commits          atomic.Uint64
	minRows, maxRows uint64
}

// Play plays one round.
func Play(shared *round.Round) error {
	r := &play{Round: shared, start: time.Now()}
	if err := r.plan(r.Runtime.Root()); err != nil {
		return err
	}
	r.Storm()
	r.checkHistories()
	r.checkCounters()
	return nil
}

// excuse fails the round unless the error is nil, or comes from a fault that was meant for the scope.
func (r *play) excuse(n *node, err error) {
	if err != nil && !errors.Is(err, round.ErrInjected) && (!n.doomed || !errors.Is(err, scopetree.ErrEnded)) {
		r.Broke(round.NoOtherError, "%s: %v", n.Path(), err)
	}
}

func (r *play) plan(root *actors.Scope) (err error) {
	if r.top, err = r.plantTop(root); err != nil {
		return err
	}
	r.nodes = []*node{r.top}
	for range 1 + r.Rand.IntN(5) {
		n, err := r.branch("")
		if err != nil {
			return err
		}
		r.nodes = append(r.nodes, n)
	}
	for range 1 + r.Rand.IntN(3) {
		err = errors.Join(err, r.planRun())
	}
	r.planBuilder()
	return errors.Join(err, r.planHost(), r.planWrite())
}

// branch adds a scope at a random place, and may plan to end it under load.
func (r *play) branch(bindings string) (*node, error) {
	n, err := round.Pick(r.Rand, r.nodes...).grow(r.Rand, fmt.Sprintf("s%x", r.Rand.Uint32()), bindings)
	if err != nil || r.Rand.IntN(10) > 0 {
		return n, err
	}
	n.doomed = true
	r.Later(func() {
		r.Injected(1)
		r.excuse(n, n.End())
	})
	return n, nil
}

func (r *play) checkCounters() {
	var updates uint64
	for _, c := range r.clients {
		updates += c.updates
	}
	commits := r.commits.Load()
	for name, want := range map[string][2]uint64{
		"updates": {updates, updates},
		"commits": {commits, commits},
		"doubles": {2 * commits, 2 * commits},
		"rows":    {r.minRows, r.maxRows},
	} {
		v, err := r.top.Pull(name)
		r.excuse(r.top, err)
		if got, _ := kernel.As[uint64](v); got < want[0] || got > want[1] {
			r.Broke(round.CountsAddUp, "%s is %v, and should be from %d to %d", name, v, want[0], want[1])
		}
	}
	r.Checked(updates)
	r.Checked(commits + r.minRows)
}
