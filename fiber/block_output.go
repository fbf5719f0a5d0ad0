package fiber

import (
	"context"
	"fmt"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

const (
	// sampleRows is the size of a block file's first chunk, whose bytes decide the rows in all the others. Nothing that
	// depends on the fibers may, or the file would.
	sampleRows = 256
	// blockSlack is how many times its format's size a block may hold before it ends early.
	blockSlack = 2
)

// blockOutput is the part of a window that writes a block format.
type blockOutput struct {
	file       emit.BlockFile
	blockBytes uint64
	// sampled is closed once the first block has set the size.
	sampled chan struct{}
	begun   bool
}

// begin starts the output: a block format's file, and the header if there is one.
func (w *window[W]) begin(format emit.Format, columns []kernel.Wire, header []byte) error {
	blocked, ok := format.(emit.BlockFormat)
	if !ok {
		_, document := emit.Enclose(format, w.w)
		w.w, w.document = document, document
		return send(func() error { return writeAll(w.w, header) })
	}
	if blocked.BlockBytes() <= 0 {
		return fmt.Errorf("the format's BlockBytes must be above 0, not %d", blocked.BlockBytes())
	}
	file, err := blocked.Create(w.w, columns)
	if err != nil {
		return err
	}
	w.blockOutput = &blockOutput{file: file, blockBytes: uint64(blocked.BlockBytes()), sampled: make(chan struct{})}
	w.document, w.size, w.fixed = file, sampleRows, true
	for len(w.free) > cap(w.free)/3+1 { // Blocks are large, so there is just one to spare.
		<-w.free
	}
	if len(header) == 0 {
		return nil
	}
	return send(func() error {
		block := file.NewBlock()
		block.AddHeader(header)
		if err := block.Seal(); err != nil {
			return err
		}
		return block.Commit()
	})
}

// awaitSample reports whether the chunk about to be planned is the sample, and otherwise waits for that.
func (p *blockOutput) awaitSample(ctx context.Context) (first bool, err error) {
	if !p.begun {
		p.begun = true
		return true, nil
	}
	select {
	case <-p.sampled:
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// Close ends a block file or an array, so that it is readable however the run ended.
func (w *window[W]) Close() error { return send(w.document.Close) }
