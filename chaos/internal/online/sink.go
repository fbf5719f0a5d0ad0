package online

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync/atomic"

	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// write runs the data set as CSV into a sink that checks it.
func (d *dataSet) write(ctx context.Context) error {
	s, rows := &sink{dataSet: d}, d.rows
	rows.Columns, rows.Headless, rows.Format = []string{"n", "direct", "indirect", "pad"}, true, fragileFormat{emit.CSV(), d.Round}
	rows.ToEnd = d.traverses
	rows.Progress = func(n uint64) {
		if arrived := d.arrived.Load(); n != arrived {
			d.Broke(round.RowsInOrder, "the sink had %d rows\nProgress was told of %d", arrived, n)
		}
	}
	report, err := d.leaf.Write(ctx, s, rows)
	if s.closed.Store(true); s.busy.Load() {
		d.Broke(round.RowsInOrder, "Write returned while its sink was being written")
	}
	// A sink that fails may have taken part of a chunk.
	if arrived := d.arrived.Load(); report.Cycles > arrived || report.Cycles < arrived && !errors.Is(err, errSink) {
		d.Broke(round.RowsInOrder, "the sink had %d rows\nWrite gave %+v and the error %v", arrived, report, err)
	}
	return err
}

// sink reads whole rows of CSV, and keeps none.
type sink struct {
	*dataSet
	busy, closed atomic.Bool
}

func (s *sink) Write(p []byte) (int, error) {
	if s.closed.Load() || !s.busy.CompareAndSwap(false, true) {
		s.Broke(round.RowsInOrder, "after %d rows, the sink was written during another write, or after the end", s.arrived.Load())
		return 0, errSink
	}
	defer s.busy.Store(false)
	runtime.Gosched()
	taken := 0
	for line := range bytes.Lines(p) {
		got, err := s.parse(line)
		if err != nil {
			s.Broke(round.RowsInOrder, "after %d rows came %.60q: %v", s.arrived.Load(), line, err)
		}
		if err != nil || s.Context().Err() != nil || !s.take(got) {
			s.closed.Store(true)
			return taken, errSink
		}
		taken += len(line)
	}
	return taken, nil
}

func (s *sink) parse(line []byte) (got row, err error) {
	for _, x := range []*uint64{&got.N, &got.Direct, &got.Indirect} {
		var field []byte
		field, line, _ = bytes.Cut(line, []byte(","))
		if *x, err = strconv.ParseUint(string(field), 10, 64); err != nil {
			return got, err
		}
	}
	if text, whole := bytes.CutSuffix(line, []byte("\n")); !whole || string(text) != s.pad {
		return got, fmt.Errorf("its last column has %d bytes, not %d", len(text), len(s.pad))
	}
	got.Pad = s.pad
	return got, nil
}

// fragileFormat has encoders that a panic ruins, which shows whether a restarted fiber starts afresh.
type fragileFormat struct {
	emit.Format
	round *round.Round
}

func (f fragileFormat) NewEncoder(b *kernel.Batch) emit.Encoder {
	return &fragileEncoder{Encoder: f.Format.NewEncoder(b), round: f.round}
}

type fragileEncoder struct {
	emit.Encoder
	round  *round.Round
	ruined bool
}

func (e *fragileEncoder) Append(data []byte) []byte {
	if e.ruined {
		e.round.Broke(round.FreshRestart, "a fiber of a data set panicked in its encoder\nthen it used that encoder again")
	}
	e.ruined = true
	data = e.Encoder.Append(data)
	e.round.Disturb(true)
	e.ruined = false
	return data
}
