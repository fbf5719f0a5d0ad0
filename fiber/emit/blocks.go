package emit

import (
	"io"

	"github.com/pdrun/pdrun/kernel"
)

// BlockFormat is a format whose rows go into blocks, such as compressed frames or Parquet's row groups. Fibers fill and
// seal blocks side by side, and the blocks are written in cycle order. Where a block ends depends only on the rows, so the
// bytes do not depend on the fibers.
//
// The format's [Encoder] serves to measure the first rows, which sets the number of rows in the later blocks. A binary
// format can embed [CSV] for that.
type BlockFormat interface {
	Format
	// Create starts a file. It writes nothing to w until a block is committed or the file is closed.
	Create(w io.Writer, columns []kernel.Wire) (BlockFile, error)
	// BlockBytes is about how many bytes of rows, as the encoder gives them, a block should hold. It is above 0.
	BlockBytes() int
	// HasSchema reports whether the columns must stay the same along the file.
	HasSchema() bool
}

// BlockFile is a file that is being written in blocks.
type BlockFile interface {
	// NewBlock makes an empty block. Many goroutines may call it, and fill their blocks, at once.
	NewBlock() Block
	// Close ends the file after the blocks that were committed. It is called however the run ends.
	Close() error
}

// Block is some consecutive rows. It is for one goroutine at a time, and must be empty again after Commit, to be reused.
type Block interface {
	// AddHeader adds what the format's Header gave. That may be nothing.
	AddHeader(header []byte)
	// Add copies the rows that the batch holds, since the batch is filled again afterwards.
	Add(b *kernel.Batch) error
	// Seal does the costly work on the rows, such as compressing them, while other blocks do theirs.
	Seal() error
	// Commit writes the block. Blocks are committed in order, one at a time.
	Commit() error
}
