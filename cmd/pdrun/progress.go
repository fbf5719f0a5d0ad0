package main

import (
	"context"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// redrawEvery is also the wait before the first drawing, so a short run shows no bar.
const redrawEvery = 200 * time.Millisecond

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// console is stderr, shared by messages and a progress bar or status line. A message wipes that, and it is drawn again
// below.
type console struct {
	mu  sync.Mutex
	w   io.Writer
	bar *progressbar.ProgressBar // nil while none is shown
	// status says that a workload's status line is on the screen.
	status bool
}

func (c *console) Write(p []byte) (int, error) { return beside{c, c.w}.Write(p) }

// beside is a writer that shares the console's screen.
type beside struct {
	console *console
	w       io.Writer
}

func (b beside) Write(p []byte) (int, error) {
	b.console.mu.Lock()
	defer b.console.mu.Unlock()
	b.console.wipe()
	return b.w.Write(p)
}

// wipe ignores errors, since the next message meets the same fault.
func (c *console) wipe() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
	if c.status {
		c.status = false
		_, _ = io.WriteString(c.w, "\r\x1b[K")
	}
}

// showStatus replaces the status line. Wrapping is off while it is drawn, since only one row can be wiped.
func (c *console) showStatus(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wipe(); line != "" {
		c.status = true
		_, _ = io.WriteString(c.w, "\x1b[?7l"+line+"\x1b[?7h") // a line that cannot be drawn is no reason to stop the run
	}
}

// showProgress draws a bar with rate and ETA until stop is called. Fibers only store a count, so a slow terminal
// never holds them up. Nor does count, which gives the rows to come while they are being written.
func (c *console) showProgress(ctx context.Context, count func(context.Context) (rows uint64, known bool)) (update func(rows uint64), stop func()) {
	var rows atomic.Uint64
	var drawing sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	drawing.Go(func() {
		size := int64(-1) // a spinner
		if total, known := count(ctx); known {
			size = int64(min(total, math.MaxInt64))
		}
		c.drawProgress(ctx, size, &rows)
	})
	return rows.Store, func() {
		cancel()
		drawing.Wait()
	}
}

func (c *console) drawProgress(ctx context.Context, size int64, rows *atomic.Uint64) {
	bar := progressbar.NewOptions64(size, progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetWriter(c.w), progressbar.OptionFullWidth(), progressbar.OptionClearOnFinish(),
		progressbar.OptionShowIts(), progressbar.OptionSetItsString("rows"))
	bar.StartWithoutRender()
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			c.mu.Lock()
			_ = bar.Clear()
			c.bar = nil
			c.mu.Unlock()
			return
		case <-ticker.C:
			c.mu.Lock()
			c.bar = bar
			done := int64(rows.Load())
			if size > 0 { // The size may be an estimate, and a full bar draws no more.
				done = min(done, size-1)
			}
			_ = bar.Set64(done) // a bar that cannot be drawn is no reason to stop the run
			c.mu.Unlock()
		}
	}
}
