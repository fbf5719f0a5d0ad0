// Package pack is how fibers write the formats whose rows go into blocks: compressed frames, and Parquet's row groups.
package pack

import (
	"io"

	"github.com/pdrun/pdrun/kernel"
)

// Format is what a packed format has besides the methods of an emit.Format. Where its blocks end depends only on the
// rows, so the bytes do not depend on the fibers.
type Format interface {
	// Create starts a file. It writes nothing to w until a block is committed or the file is closed.
	Create(w io.Writer, columns []kernel.Wire) (File, error)
	// BlockBytes is about how many bytes of rows, as its encoder gives them, a block should hold.
	BlockBytes() int
	// HasSchema reports whether the columns must stay the same along the file.
	HasSchema() bool
}

// File is a packed file being written.
type File interface {
	// NewBlock makes an empty block. Many may be filled at once.
	NewBlock() Block
	// Close ends the file after the blocks that were committed. It is called however the run ends.
	Close() error
}

// Block is some consecutive rows. It is for one goroutine at a time, and is empty again after Commit.
type Block interface {
	// Text adds a header. A format without headers ignores it.
	Text(header []byte)
	// Add adds the rows of the batch's last Fill.
	Add(b *kernel.Batch) error
	// Seal does the costly work on the rows, while other blocks do theirs.
	Seal() error
	// Commit writes the block. Blocks are committed in order, one at a time.
	Commit() error
}
