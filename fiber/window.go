package fiber

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/pdrun/pdrun/cellbus/counters"
)

const (
	// chunkBytes is the size that chunks aim at: enough to repay a write, small enough to stay in cache.
	chunkBytes = 256 << 10
	// spillBytes is the size at which a chunk waits for its turn and writes what it has.
	spillBytes   = 4 * chunkBytes
	firstChunk   = 512
	maxChunkRows = 1 << 16
)

var errWriterExited = errors.New("writing rows: the goroutine exited")

// window hands out chunks and writes them in order. A fiber needs a free chunk before it may claim work, so a slow
// writer holds the fibers back, and the oldest rows always have somewhere to go.
type window[W any] struct {
	w           io.Writer
	progress    func(rows uint64)
	free        chan *chunk[W]
	blockOutput *blockOutput
	headless    bool
	// rowBytes is that of each chunk's blocks.
	rowBytes int
	// document ends the output, whatever its format.
	document io.Closer

	// plan gives a chunk the next work, of about size rows, and reports false if none is left. It is called with planning
	// held, so that the chunks are opened in the order of their rows.
	planning sync.Mutex
	plan     func(ctx context.Context, work *W, size uint64) bool

	mu   sync.Mutex
	turn sync.Cond
	// size is the rows in a chunk. It follows the bytes in a row unless it is fixed.
	size  uint64
	fixed bool
	// open are the chunks not yet written, oldest first. The fiber that is writing does so without the lock.
	open               []*chunk[W]
	writing, exhausted bool
	written            uint64
	err                error
}

func newWindow[W any](w io.Writer, r Rows, plan func(context.Context, *W, uint64) bool) *window[W] {
	win := &window[W]{w: w, progress: r.Progress, headless: r.Headless, plan: plan, size: firstChunk, fixed: r.Chunk > 0}
	if win.turn.L = &win.mu; win.fixed {
		win.size = min(uint64(r.Chunk), 16*maxChunkRows)
	}
	win.free = make(chan *chunk[W], 3*win.Fibers(r.Fibers))
	for range cap(win.free) {
		win.free <- &chunk[W]{}
	}
	return win
}

// Fibers is capped, because writing rows waits for nothing but a CPU, and each fiber holds columns and chunks.
func (*window[W]) Fibers(asked int) int { return min(fiberCount(asked), max(fiberCount(0), 8)) }

func (w *window[W]) Done() (cycles uint64, all bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.written, w.exhausted && len(w.open) == 0 && w.err == nil
}

// claim gives the next chunk, or nil when there are no more.
func (w *window[W]) claim(ctx context.Context, cycles *counters.Count) (*chunk[W], error) {
	var c *chunk[W]
	select {
	case c = <-w.free:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	w.planning.Lock()
	defer w.planning.Unlock()
	*c = chunk[W]{work: c.work, data: c.data[:0], blocks: c.blocks, headless: w.headless, crashed: ^uint64(0), cycles: cycles}
	if w.blockOutput != nil {
		var err error
		if c.sample, err = w.blockOutput.awaitSample(ctx); err != nil {
			return nil, err
		}
		if c.blocks == nil {
			c.blocks = &blocks{file: w.blockOutput.file, limit: blockSlack * int(w.blockOutput.blockBytes), rowBytes: w.rowBytes}
		}
	}
	w.mu.Lock()
	size := w.size
	w.mu.Unlock()
	planned := w.plan(ctx, &c.work, size)

	w.mu.Lock()
	defer w.mu.Unlock()
	if !planned {
		if w.exhausted = true; c.sample {
			close(w.blockOutput.sampled)
		}
		w.free <- c
		return nil, nil
	}
	w.open = append(w.open, c)
	return c, nil
}

// finish takes a chunk back, and writes it and those after it if they are next.
func (w *window[W]) finish(c *chunk[W]) error {
	if c.blocks != nil {
		c.blocks.end()
		var err error
		if c.rows, err = c.blocks.seal(); err != nil {
			c.err = err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.sample {
		w.size = min(max(c.cyclesFor(w.blockOutput.blockBytes*max(c.made, 1)/uint64(c.sampleBytes+1)), 1), 16*maxChunkRows)
		close(w.blockOutput.sampled)
	}
	if c.done = true; !w.fixed && c.rows > 0 {
		w.size = min(max(c.cyclesFor(chunkBytes*c.rows/uint64(len(c.data)+1)), 1), maxChunkRows)
		if w.size > firstChunk {
			w.size -= w.size % firstChunk
		}
	}
	for !w.writing && w.err == nil && len(w.open) > 0 && w.open[0].done {
		head := w.open[0]
		if w.write(head); w.err == nil {
			w.err = head.err
		}
		w.open = append(w.open[:0], w.open[1:]...)
		w.free <- head
	}
	w.turn.Broadcast()
	return w.err
}

// makeRoom comes before each batch. If the chunk has grown large, it waits until that is the oldest, and writes it.
func (w *window[W]) makeRoom(ctx context.Context, c *chunk[W]) error {
	if !c.isLarge() {
		return ctx.Err()
	}
	if c.blocks != nil {
		var err error
		if c.rows, err = c.blocks.seal(); err != nil {
			return err
		}
	}
	defer context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.turn.Broadcast()
	})()
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.err == nil && w.open[0] != c && ctx.Err() == nil {
		w.turn.Wait()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if w.err == nil {
		w.write(c)
	}
	return w.err
}

// write is called with the lock held, and lets go of it while the writer works.
func (w *window[W]) write(c *chunk[W]) {
	w.writing = true
	total := w.written + c.rows
	w.mu.Unlock()
	err := errWriterExited
	defer func() { // The callers' deferred unlocks need the lock back, even after runtime.Goexit.
		w.mu.Lock()
		if w.writing, w.err = false, err; err == nil {
			w.written = total
			c.cycles.Add(c.rows)
		}
		c.rows, c.data = 0, c.data[:0]
	}()
	err = send(func() (err error) {
		if c.blocks == nil {
			err = writeAll(w.w, c.data)
		} else {
			err = c.blocks.commit()
		}
		if err == nil && w.progress != nil {
			w.progress(total)
		}
		return err
	})
}

// send calls a function that writes. It turns a panic into an error, since a restart could not know how much had been
// written.
func send(write func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("writing rows: panic: %v", r)
		}
	}()
	if err := write(); err != nil {
		return fmt.Errorf("writing rows: %w", err)
	}
	return nil
}

func writeAll(w io.Writer, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	n, err := w.Write(data)
	if err == nil && n < len(data) {
		return io.ErrShortWrite
	}
	return err
}
