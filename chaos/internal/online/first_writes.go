package online

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
)

// FirstWrites writes each cell of a wide scope just once. Only a cell's first write changes its intent word, and a second
// would mend a bit that had been lost. So the scope is started many times over, and its cells span several words.
func FirstWrites(r *round.Round) error {
	r.SetOdds(round.Pick(r.Rand, 0, 0, 0.05), 0, 0) // A yield parts writers that should run side by side.
	cells := round.Pick(r.Rand, 64, 65, 129, 140)
	src := strings.Builder{}
	src.WriteString("shared zero := 0\n")
	var names, views []string
	for i := range cells {
		names, views = append(names, fmt.Sprint("cell", i)), append(views, fmt.Sprint("seen", i))
		fmt.Fprintf(&src, "shared cell%d := 0\nseen%[1]d := cell%[1]d + zero\n", i)
	}
	fmt.Fprintf(&src, "total := %s\n", strings.Join(names, " + "))
	wide, err := r.Runtime.Root().Prepare(src.String(), r.Engine())
	if err != nil {
		return err
	}
	f := &firstWrites{Round: r, cells: names, views: views}
	scopes := make([]*actors.Scope, 12)
	for i := range scopes {
		if scopes[i], err = r.Runtime.Root().Spawn(fmt.Sprint("wide", i), wide); err != nil {
			return err
		}
	}
	return cmp.Or(f.oneByOne(scopes[0]), f.sideBySide(scopes[1:]))
}

type firstWrites struct {
	*round.Round
	cells, views []string
	// arrivals counts the times that either of two writers has come to its next cell.
	arrivals atomic.Int64
}

func (f *firstWrites) expect(reader *kernel.PolydatState, wire string, want uint64, written string) {
	if got, err := number(reader.Pull(wire)); f.Expect(err) && got != want {
		f.Broke(round.NoStaleRead, "in a scope of %d cells:\nthe first write of %s returned\nthen %s read %d, not %d",
			len(f.cells)+1, written, wire, got, want)
	}
	f.Checked(1)
}

// oneByOne has a wire over all the cells follow each write, in a random order.
func (f *firstWrites) oneByOne(s *actors.Scope) error {
	reader, err := s.NewState()
	if err != nil {
		return err
	}
	f.expect(reader, "total", 0, "no cell")
	for n, i := range f.Rand.Perm(len(f.cells)) {
		if err := s.SetWire(f.cells[i], 1); err != nil {
			return err
		}
		f.expect(reader, "total", uint64(n+1), f.cells[i])
	}
	return nil
}

// sideBySide has two writers go through neighbouring cells in step, and then reads wires that were cached before.
func (f *firstWrites) sideBySide(scopes []*actors.Scope) (err error) {
	var states [3][]*kernel.PolydatState
	for i := range states {
		states[i] = make([]*kernel.PolydatState, len(scopes))
		for j, s := range scopes {
			if states[i][j], err = s.NewState(); err != nil {
				return err
			}
		}
	}
	expectAll := func(want uint64, written func(i int) string) {
		for _, reader := range states[2] {
			for i, wire := range f.views {
				f.expect(reader, wire, want, written(i))
			}
		}
	}
	expectAll(0, func(int) string { return "no cell" })
	for side := range 2 {
		f.Go(func() { f.writeInStep(side, states[side]) })
	}
	f.Storm()
	expectAll(1, func(i int) string { return f.cells[i] })
	return nil
}

// writeInStep writes every other cell of each state's scope. It waits for the other writer by spinning, since a yield would
// let the two share one CPU, where they never overlap. On a machine with no second CPU to spare, it yields in the end.
func (f *firstWrites) writeInStep(side int, writers []*kernel.PolydatState) {
	defer f.arrivals.Add(1 << 40) // The other writer has nobody left to wait for.
	var due int64
	deadline := time.Now().Add(20 * time.Millisecond)
	meet := func(kernel.Value) any {
		due += 2
		f.arrivals.Add(1)
		for spins := 1; f.arrivals.Load() < due; spins++ {
			if spins%256 == 0 && time.Now().After(deadline) {
				runtime.Gosched()
			}
		}
		return uint64(1)
	}
	for _, writer := range writers {
		for i := side; i < len(f.cells)+len(f.cells)%2; i += 2 {
			if i == len(f.cells) {
				meet(kernel.Value{})
			} else { // They meet inside Update, which is as near to the publish as a caller gets.
				f.Expect(writer.Update(f.cells[i], meet))
			}
		}
	}
}
