package online

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// BareTrees ends scopes that have no actors, as those of a workload's ops have none. An actor ends its children before
// the tree comes to them, and so hides what the tree itself does.
func BareTrees(r *round.Round) error {
	r.SetOdds(round.Pick(r.Rand, 0.1, 0.5), round.Pick(r.Rand, 0.02, 0.2), 0)
	root, err := scopetree.NewRoot(nil, r.Options()...)
	if err != nil {
		return err
	}
	defer func() { r.Expect(root.End()) }()
	for i := 0; i < 8 && r.Context().Err() == nil; i++ {
		t := bareTree{Round: r}
		if t.parent, err = root.Child("parent", "shared outer := 1", r.Engine()); err != nil {
			return err
		}
		if err = t.play(); err != nil {
			return err
		}
		if cells := root.Bus().Counters().LiveCells(); cells != 0 {
			r.Broke(round.NoLeak, "a scope ended while children started, or were refused\nthen %d cells were live", cells)
		}
	}
	return endUnderQueuedWrite(r, root)
}

// endUnderQueuedWrite ends a scope while one of its writes waits for an outer cell. Were that write to go ahead, it
// could do so after End had returned.
func endUnderQueuedWrite(r *round.Round, root *scopetree.Scope) error {
	outer, err := root.Child("outer", "shared cell := 0", r.Engine())
	if err != nil {
		return err
	}
	inner, err := outer.Child("inner", "seen := cell + 0", r.Engine())
	if err != nil {
		return err
	}
	holder, holderErr := outer.NewState()
	probe, probeErr := inner.NewState()
	if err = errors.Join(holderErr, probeErr); err != nil {
		return err
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	return holder.Update("cell", func(old kernel.Value) any {
		wg.Go(func() {
			if err := inner.SetWire("cell", 1); !errors.Is(err, scopetree.ErrEnded) {
				r.Broke(round.ScopesEnd, "a write waited for a cell\nits scope began to refuse commits\nthen the write gave the error %v", err)
			}
			r.Checked(1)
		})
		time.Sleep(200 * time.Microsecond)
		wg.Go(func() { r.Expect(inner.End()) })
		for r.Expect(probe.Commit(), scopetree.ErrEnded) && r.Context().Err() == nil {
			runtime.Gosched()
		}
		return old
	})
}

type bareTree struct {
	*round.Round
	parent *scopetree.Scope
}

func (t bareTree) play() error {
	child, err := t.parent.Prepare("shared inner := 1", t.Engine())
	if err != nil {
		return err
	}
	eldest, err := t.parent.Spawn("eldest", child)
	if err != nil {
		return err
	}
	if _, err := t.parent.Spawn("eldest", child); !errors.Is(err, scopetree.ErrDuplicateChild) {
		t.Broke(round.NoOtherError, "a second child of one name gave the error %v", err)
	}
	delay := time.Duration(t.Rand.IntN(300)) * time.Microsecond
	for side := range 2 {
		t.Go(func() { t.startChildren(side, child) })
		t.Go(func() {
			time.Sleep(delay)
			t.Injected(1)
			t.Expect(t.parent.End(), scopetree.ErrEnded)
			t.expectEnded(t.parent, "outer", "End returned")
		})
	}
	t.Go(func() {
		for err := error(nil); t.Expect(err, scopetree.ErrEnded) && t.Context().Err() == nil; runtime.Gosched() {
			_, err = t.parent.Pull("outer")
		}
		t.expectEnded(eldest, "inner", "the wires of a scope were gone")
	})
	t.Storm()
	return nil
}

// startChildren checks that a child which starts as its parent ends is either refused or ended with it.
func (t bareTree) startChildren(side int, p *scopetree.Prepared) {
	var started []*scopetree.Scope
	for len(started) < 100 {
		child, err := t.parent.Spawn(fmt.Sprintf("child%d_%d", side, len(started)), p)
		if !t.Expect(err, scopetree.ErrEnded) {
			break
		}
		started = append(started, child)
	}
	t.Expect(t.parent.End(), scopetree.ErrEnded)
	for _, child := range started {
		t.expectEnded(child, "inner", "End returned for its parent")
	}
}

func (t bareTree) expectEnded(s *scopetree.Scope, wire, event string) {
	if v, err := s.Pull(wire); !errors.Is(err, scopetree.ErrEnded) {
		t.Broke(round.ScopesEnd, "%s\nthen a pull in %s gave %v and the error %v", event, s.Path(), v, err)
	}
	t.Checked(1)
}
