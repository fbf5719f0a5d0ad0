package online

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

// Endings ends a scope while fibers and the host's states beneath it write to cells above it, and while children start.
// Once End has returned, nothing beneath may run, write or be read, and the scope's name and cells are free.
func Endings(r *round.Round) error {
	r.SetOdds(round.Pick(r.Rand, 0.1, 0.5), round.Pick(r.Rand, 0, 0.02, 0.1), 0)
	top, err := r.Runtime.Root().Child("top", "shared commits := 0\nshared updates := 0", r.Engine())
	if err != nil {
		return err
	}
	middle, err := top.Prepare("input cycle: u64\nshared own := 1\nplace := cycle + 1", r.Engine())
	if err != nil {
		return err
	}
	before := r.Runtime.Live()
	for i := 0; i < 4 && r.Context().Err() == nil; i++ {
		e := &ending{Round: r, top: top}
		if e.middle, err = top.Spawn("middle", middle); err != nil {
			return err
		}
		if err = e.play(); err != nil {
			return err
		}
		if after := r.Runtime.Live(); after != before {
			r.Broke(round.NoLeak, "the runtime had %+v before a scope started\nand %+v after it ended", before, after)
		}
	}
	return nil
}

type ending struct {
	*round.Round
	top, middle, leaf *actors.Scope
	// ended is set when a call of End has returned, and running counts the calls of Each under way.
	ended            atomic.Bool
	running          atomic.Int64
	commits, updates atomic.Uint64
}

func (e *ending) play() (err error) {
	if err = errors.Join(e.top.SetWire("commits", 0), e.top.SetWire("updates", 0)); err != nil {
		return err
	}
	// The leaf does not name updates, so its states come by that cell only when they write it.
	e.leaf, err = e.middle.Child("leaf", "near := own + 1\nfar := place + 1\ncommits := chaos_jolt(commits) + 1", e.Engine())
	if err != nil {
		return err
	}
	child, err := e.leaf.Prepare("const born := chaos_jolt(near)", e.Engine())
	if err != nil {
		return err
	}
	for _, call := range []struct {
		name  string
		count *atomic.Uint64
		do    func(st *kernel.PolydatState) error
	}{
		{"Commit", &e.commits, (*kernel.PolydatState).Commit},
		{"the scope's Commit", &e.commits, func(*kernel.PolydatState) error { return e.leaf.Commit() }},
		{"Update", &e.updates, e.update},
		{"a pull over a shared cell", nil, func(st *kernel.PolydatState) error { return e.pullTwo(st, "near") }},
		{"a pull over a broadcast", nil, func(st *kernel.PolydatState) error { return e.pullTwo(st, "far") }},
	} {
		st, err := e.leaf.NewState()
		if err != nil {
			return err
		}
		e.Go(func() {
			n := e.untilEnded(call.name, func() error { return call.do(st) })
			if call.count != nil {
				call.count.Add(n)
			}
		})
	}
	e.Go(e.runFibers)
	e.Go(func() { e.startChildren(child) })
	var atEnd [2][2]uint64
	delay := time.Duration(e.Rand.IntN(500)) * time.Microsecond
	for i := range atEnd { // Whichever call comes second must wait for the end too.
		e.Go(func() {
			time.Sleep(delay)
			atEnd[i] = e.end()
		})
	}
	e.Storm()
	for _, got := range atEnd {
		if want := [2]uint64{e.commits.Load(), e.updates.Load()}; got != want {
			e.Broke(round.ScopesEnd, "End returned\nthen commits and updates read %v\nbut %v succeeded in all", got, want)
		}
	}
	expectCount(e.Round, e.top, "commits", e.commits.Load())
	expectCount(e.Round, e.top, "updates", e.updates.Load())
	return nil
}

// end ends the middle scope, and gives the counters as they are straight afterwards.
func (e *ending) end() (counts [2]uint64) {
	e.Injected(1)
	e.Expect(e.middle.End(), scopetree.ErrEnded)
	e.ended.Store(true)
	if n := e.running.Load(); n > 0 {
		e.Broke(round.ScopesEnd, "End returned\n%d calls of Each were still under way", n)
	}
	for i, name := range []string{"commits", "updates"} {
		var err error
		counts[i], err = number(e.top.Pull(name))
		e.Expect(err)
	}
	return counts
}

// untilEnded repeats a call until the end refuses it, and counts those that succeeded.
func (e *ending) untilEnded(name string, call func() error) (n uint64) {
	for ; e.Context().Err() == nil; n++ {
		late := e.ended.Load()
		if !e.Expect(call(), scopetree.ErrEnded) {
			break
		}
		if late {
			e.Broke(round.ScopesEnd, "End returned\nthen %s succeeded beneath it", name)
		}
		runtime.Gosched()
	}
	e.Checked(n)
	return n
}

func (e *ending) update(st *kernel.PolydatState) error {
	return st.Update("updates", func(old kernel.Value) any {
		e.Disturb(false)
		n, err := number(old, nil)
		e.Expect(err)
		return n + 1
	})
}

// pullTwo reads a wire that is 2 for as long as its scope lives.
func (e *ending) pullTwo(st *kernel.PolydatState, wire string) error {
	v, err := st.Pull(wire)
	if got, _ := number(v, err); err == nil && got != 2 {
		e.Broke(round.NoTornValue, "%s is always 2\nwhile its scope ended, a pull gave %v", wire, v)
	}
	return err
}

func (e *ending) runFibers() {
	report, err := e.leaf.Run(e.Context(), actors.Job{Cycles: 1 << 62, Fibers: 2,
		Each: func(ctx context.Context, cycle uint64, st *kernel.PolydatState) error {
			e.running.Add(1)
			defer e.running.Add(-1)
			runtime.Gosched()
			e.Disturb(false)
			// A scope's wires outlast its fibers.
			e.Expect(e.pullTwo(st, "near"))
			if ctx.Err() != nil && cycle%2 == 0 { // Its supervisor learns of this panic as it stops.
				e.Injected(1)
				panic(round.ErrInjected)
			}
			return nil
		}})
	if !errors.Is(err, scopetree.ErrEnded) {
		e.Broke(round.ScopesEnd, "a scope ended under a run\nthe run gave %+v and the error %v", report, err)
	}
	e.commits.Add(report.Cycles)
}

// startChildren checks that a child which starts as its parent ends is either refused or ended with it.
func (e *ending) startChildren(p *scopetree.Prepared) {
	var last *actors.Scope
	var n int
	e.untilEnded("Spawn", func() error {
		n++
		child, err := e.leaf.Spawn(fmt.Sprint("child", n), p)
		if err == nil {
			last = child
		}
		return err
	})
	e.end()
	if last != nil {
		e.untilEnded("a child's Pull", func() error {
			_, err := last.Pull("born")
			return err
		})
	}
}
