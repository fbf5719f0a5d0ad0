package online

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree"
)

var (
	errRow  = errors.New("this row fails")
	errSink = errors.New("the sink is full")
)

// mishap is what cuts a data set short.
type mishap int

const (
	noMishap mishap = iota
	scopeEnds
	cancelled
	rowFails
	readerQuits
)

// dataSet is a run of rows, which are checked one by one as they arrive while a cell beneath them rises.
type dataSet struct {
	*round.Round
	*tower
	rows actors.Rows
	// pad is a column of every row, which sets their size.
	pad string
	// traverses says that the rows come from the activations of a traversal, rowsPerActivation from each.
	traverses bool

	mishap mishap
	// at is the number of rows after which the mishap comes, and due is closed once they have arrived.
	at  uint64
	due chan struct{}
	// floor is where the cell stood before the run.
	floor   uint64
	arrived atomic.Uint64
	// overtaken is closed when a fiber is most of the way through the second chunk.
	overtaken chan struct{}
	overtake  sync.Once
}

// DataSets writes rows as text, in small chunks.
func DataSets(r *round.Round) error {
	return newDataSet(r, "x", 1+r.Rand.Uint64N(3000), round.Pick(r.Rand, 0, 1, 7, 100, 600)).play((*dataSet).write)
}

const rowsPerActivation = 5

// Traversals writes the rows of a traversal, whose activations are scopes within the fibers.
func Traversals(r *round.Round) error {
	d := newDataSet(r, "x", rowsPerActivation*(1+r.Rand.Uint64N(300)), round.Pick(r.Rand, 0, 1, 7, 100))
	d.traverses = true
	return d.play((*dataSet).write)
}

// LargeChunks writes chunks so large that each must write part of itself before it is finished.
func LargeChunks(r *round.Round) error {
	const chunk = 160
	return newDataSet(r, strings.Repeat("x", 16<<10), 2*chunk+r.Rand.Uint64N(chunk), chunk).play((*dataSet).write)
}

// Structs takes the rows from RowsOf.
func Structs(r *round.Round) error {
	return newDataSet(r, "x", 1+r.Rand.Uint64N(6000), round.Pick(r.Rand, 0, 7, 600)).play((*dataSet).iterate)
}

func newDataSet(r *round.Round, pad string, cycles uint64, chunk int) *dataSet {
	r.SetOdds(round.Pick(r.Rand, 0.002, 0.05), round.Pick(r.Rand, 0, 0.001), round.Pick(r.Rand, 0, 0.002))
	return &dataSet{
		Round: r, pad: pad, due: make(chan struct{}), overtaken: make(chan struct{}),
		rows:   actors.Rows{Start: r.Rand.Uint64N(1000), Cycles: cycles, Chunk: chunk, Fibers: 2 + r.Rand.IntN(3)},
		mishap: round.Pick(r.Rand, noMishap, noMishap, scopeEnds, scopeEnds, cancelled, rowFails, readerQuits), at: r.Rand.Uint64N(cycles),
	}
}

// play runs the rows through read, which gives the error that ended them.
func (d *dataSet) play(read func(*dataSet, context.Context) error) (err error) {
	src := fmt.Sprintf("pad := %q\ndirect := word + 0\nindirect := word_inner + 0\n", d.pad)
	if d.traverses {
		src = fmt.Sprintf("for k in 0..%d {\ncursor c = range(0, %d)\nn := chaos_row(%d + k * %[2]d + c.ordinal)\n%[4]s}\n",
			d.rows.Cycles/rowsPerActivation, rowsPerActivation, d.rows.Start, src)
	} else {
		src += round.Pick(d.Rand, "n := chaos_row(cycle)\n", "n := chaos_row(chaos_jolt(cycle))\n")
	}
	if d.tower, err = newTower(d.Round, src, kernel.WithFunc("chaos_row", d.row)); err != nil {
		return err
	}
	word := d.gauges[0]
	if err = word.raise(); err != nil {
		return err
	}
	d.floor = word.floor.Load()
	ctx, cancel := context.WithCancel(d.Context())
	defer cancel()
	over, doomed := make(chan struct{}), d.anyScope(d.Round)
	d.Go(func() {
		defer close(over)
		err = read(d, ctx)
	})
	d.Go(func() {
		for i := 0; i < 200 && d.Expect(word.raise(), scopetree.ErrEnded); i++ {
			runtime.Gosched()
		}
	})
	d.Go(func() {
		select {
		case <-over:
		case <-d.due:
			switch d.mishap {
			case scopeEnds:
				d.Expect(doomed.End())
			case cancelled:
				cancel()
			default: // The rows and their reader cause the other mishaps themselves.
			}
		}
	})
	d.Storm()
	d.settle(err)
	return nil
}

// row is the identity, as a program calls it. It holds the first chunk back, so that the second is ready out of turn.
func (d *dataSet) row(cycle uint64) (uint64, error) {
	switch i, chunk := cycle-d.rows.Start, uint64(d.rows.Chunk); {
	case d.mishap == rowFails && i == d.at:
		return 0, errRow
	case i == 0 && chunk > 0 && d.rows.Cycles >= 2*chunk:
		select {
		case <-d.overtaken:
		case <-time.After(3 * time.Millisecond):
		}
	case i == 2*chunk-1:
		d.overtake.Do(func() { close(d.overtaken) })
	}
	return cycle, nil
}

// row is the columns of a data set. Direct and Indirect are one cell, read directly and through a broadcast.
type row struct {
	N, Direct, Indirect uint64
	Pad                 string
}

// take checks the next row, and reports whether the reader wants it.
func (d *dataSet) take(got row) bool {
	i := d.arrived.Load()
	if i == d.at && d.mishap != noMishap {
		d.Injected(1)
		if d.mishap == readerQuits {
			return false
		}
		close(d.due)
	}
	switch {
	case got.N != d.rows.Start+i || i >= d.rows.Cycles || got.Pad != d.pad:
		d.Broke(round.RowsInOrder, "of %d rows from cycle %d, in chunks of %d:\n%d arrived in order\nthen came cycle %d, with %d of %d bytes of text",
			d.rows.Cycles, d.rows.Start, d.rows.Chunk, i, got.N, len(got.Pad), len(d.pad))
	case got.Direct != got.Indirect:
		d.Broke(oneRead, "the row of cycle %d has:\nthe cell word as %d\nand through a broadcast as %d", got.N, got.Direct, got.Indirect)
	default:
		d.gauges[0].check(d.Round, "a row", d.floor, got.Direct)
	}
	d.arrived.Add(1)
	return true
}

// settle checks that the rows ended where and as they should have.
func (d *dataSet) settle(err error) {
	arrived := d.arrived.Load()
	d.Checked(arrived)
	var ok bool
	switch {
	case err == nil:
		ok = arrived == d.rows.Cycles
	case errors.Is(err, round.ErrInjected):
		ok = true
	case d.mishap == scopeEnds:
		ok = errors.Is(err, scopetree.ErrEnded)
	case d.mishap == cancelled:
		ok = errors.Is(err, context.Canceled)
	case d.mishap == rowFails:
		ok = errors.Is(err, errRow) && arrived == d.at
	case d.mishap == readerQuits:
		ok = errors.Is(err, errSink)
	}
	if !ok {
		mishap := [...]string{"nothing happened", "a scope ended", "the run was cancelled", "a row failed", "the reader quit"}[d.mishap]
		d.Broke(round.RowsInOrder, "after %d of %d rows, %s\n%d arrived, and the error is %v", d.at, d.rows.Cycles, mishap, arrived, err)
	}
}

func (d *dataSet) iterate(ctx context.Context) (end error) {
	for got, err := range actors.RowsOf[row](ctx, d.leaf, d.rows) {
		switch {
		case end != nil:
			d.Broke(round.RowsInOrder, "RowsOf gave the error %v\nand then cycle %d, %v", end, got.N, err)
		case err != nil:
			end = err
		case !d.take(got):
			return errSink
		}
	}
	return end
}
