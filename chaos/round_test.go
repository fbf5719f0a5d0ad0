//go:build chaos

package chaos

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/cellbus/fault"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// breach is a way in which a round fails.
type breach string

const (
	torn       breach = "torn value"
	stale      breach = "stale read"
	unordered  breach = "history not linearizable"
	miscount   breach = "counter does not add up"
	wrongRows  breach = "rows not exactly once"
	hang       breach = "hang"
	leak       breach = "leak"
	unexpected breach = "unexpected error"
)

// round is one runtime's life: a random tree, tasks that run on it all at once, and then the checks.
type round struct {
	rng     *rand.Rand
	start   time.Time
	inject  injector
	checked *tally
	failure atomic.Pointer[string]

	top     *node
	nodes   []*node
	tasks   []func()
	clients []*client
	ops     []op
	// commits is what the tasks were told that they committed. A data set cut short commits from minRows to maxRows.
	commits          atomic.Uint64
	minRows, maxRows uint64
}

func newRound(seed uint64, checked, faults *tally) *round {
	rng := rand.New(rand.NewPCG(seed, 0))
	return &round{rng: rng, start: time.Now(), inject: newInjector(rng, faults), checked: checked}
}

// broke keeps the first failure.
func (r *round) broke(b breach, format string, args ...any) {
	text := fmt.Sprintf("guarantee broken: %s: %s", b, fmt.Sprintf(format, args...))
	r.failure.CompareAndSwap(nil, &text)
}

// excuse fails the round unless the error is nil, or comes from a fault that was meant for the scope.
func (r *round) excuse(n *node, err error) {
	if err != nil && !errors.Is(err, errInjected) && (!n.doomed || !errors.Is(err, scopetree.ErrEnded)) {
		r.broke(unexpected, "%s: %v", n.Path(), err)
	}
}

func (r *round) play() {
	rt, err := actors.Start(nil, kernel.WithFunc("unspell", unspell),
		kernel.WithFunc("jolt", r.inject.jolt("inside a pull")),
		kernel.WithFunc("jolt_commit", r.inject.jolt("inside Commit")))
	if err != nil {
		r.broke(unexpected, "%v", err)
		return
	}
	if err = r.plan(rt.Root()); err == nil {
		r.storm()
		r.checkHistories()
		r.checkCounters()
	}
	if err = errors.Join(err, rt.Close()); err != nil {
		r.broke(unexpected, "%v", err)
	}
	if live := rt.Live(); live != (actors.Live{}) {
		r.broke(leak, "after Close: %+v", live)
	}
}

func (r *round) plan(root *actors.Scope) (err error) {
	if r.top, err = r.plantTop(root); err != nil {
		return err
	}
	r.nodes = []*node{r.top}
	for range 1 + r.rng.IntN(5) {
		n, err := r.branch("")
		if err != nil {
			return err
		}
		r.nodes = append(r.nodes, n)
	}
	for range 1 + r.rng.IntN(3) {
		err = errors.Join(err, r.planRun())
	}
	r.planBuilder()
	return errors.Join(err, r.planHost(), r.planWrite())
}

// branch adds a scope at a random place, and may plan to end it under load.
func (r *round) branch(bindings string) (*node, error) {
	n, err := pick(r.rng, r.nodes).grow(r.rng, fmt.Sprintf("s%x", r.rng.Uint32()), bindings)
	if err != nil || r.rng.IntN(10) > 0 {
		return n, err
	}
	n.doomed = true
	r.later(func() {
		r.inject.faults.add("scopes ended under load", 1)
		r.excuse(n, n.End())
	})
	return n, nil
}

// later plans a task for a moment when the others are likely to be at work.
func (r *round) later(task func()) {
	delay := time.Duration(r.rng.Int64N(int64(4 * time.Millisecond)))
	r.tasks = append(r.tasks, func() {
		time.Sleep(delay)
		task()
	})
}

func (r *round) storm() {
	defer fault.Install(r.inject.at)()
	var wg sync.WaitGroup
	for _, task := range r.tasks {
		wg.Go(task)
	}
	wg.Wait()
	for _, c := range r.clients {
		r.ops = append(r.ops, c.ops...)
	}
}

func (r *round) checkCounters() {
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
			r.broke(miscount, "%s is %v, and should be from %d to %d", name, v, want[0], want[1])
		}
	}
	r.checked.add("counted updates", updates)
	r.checked.add("commits", commits+r.minRows)
}
