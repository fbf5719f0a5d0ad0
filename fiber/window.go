package fiber

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/pdrun/pdrun/cellbus"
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

// chunk is consecutive cycles on their way to the writer.
type chunk struct {
	span
	// rows counts the rows in data.
	rows uint64
	data []byte
	// err is the failure that follows the rows.
	err  error
	done bool
	// cycles is where the rows count once they are written.
	cycles *cellbus.Count
}

// window hands out chunks and writes them in order. A fiber needs a free chunk before it may claim cycles, so a slow
// writer holds the fibers back, and the oldest cycles always have somewhere to go.
type window struct {
	w        io.Writer
	progress func(rows uint64)
	free     chan *chunk

	mu   sync.Mutex
	turn sync.Cond
	rest span
	// size is the rows in a chunk. It follows the bytes in a row unless it is fixed.
	size  uint64
	fixed bool
	// open are the chunks not yet written, oldest first. The fiber that is writing does so without the lock.
	open    []*chunk
	writing bool
	written uint64
	err     error
}

func newWindow(w io.Writer, cycles uint64, fibers, size int, progress func(uint64)) *window {
	win := &window{w: w, progress: progress, rest: span{0, cycles}, size: firstChunk, fixed: size > 0}
	if win.turn.L = &win.mu; win.fixed {
		win.size = uint64(size)
	}
	win.free = make(chan *chunk, 3*fibers)
	for range cap(win.free) {
		win.free <- &chunk{}
	}
	return win
}

// claim gives the next chunk, or nil when there are no more.
func (w *window) claim(ctx context.Context) (*chunk, error) {
	var c *chunk
	select {
	case c = <-w.free:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.rest.len() == 0 {
		w.free <- c
		return nil, nil
	}
	*c = chunk{span: w.rest.claim(w.size), data: c.data[:0]}
	w.open = append(w.open, c)
	return c, nil
}

// finish takes a chunk back, and writes it and those after it if they are next.
func (w *window) finish(c *chunk) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.done = true; c.err != nil {
		w.rest.next = w.rest.end
	}
	if !w.fixed && c.rows > 0 {
		w.size = min(max(chunkBytes*c.rows/uint64(len(c.data)+1), 1), maxChunkRows)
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

// spill waits until an unfinished chunk is the oldest, and writes its rows so far.
func (w *window) spill(ctx context.Context, c *chunk) error {
	defer context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.turn.Broadcast()
	})()
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.err == nil && w.open[0] != c {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.turn.Wait()
	}
	if w.err == nil {
		w.write(c)
	}
	return w.err
}

func (w *window) write(c *chunk) {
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
	err = send(w.w, c.data, func() {
		if w.progress != nil {
			w.progress(total)
		}
	})
}

// send treats a panic as a failure: a restart could not know how much had been written.
func send(w io.Writer, data []byte, then func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("writing rows: panic: %v", r)
		}
	}()
	if len(data) > 0 {
		n, err := w.Write(data)
		if err == nil && n < len(data) {
			err = io.ErrShortWrite
		}
		if err != nil {
			return fmt.Errorf("writing rows: %w", err)
		}
	}
	then()
	return nil
}
