package fiber

import (
	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
)

// chunk is consecutive rows on their way to the writer, and the work of making them.
type chunk[W any] struct {
	work W
	// data is the text of the rows. For a block format they go to blocks instead.
	data   []byte
	blocks *blocks
	// sample marks the first chunk of a block format, and sampleBytes is the size of its rows as text.
	sample      bool
	sampleBytes int
	headless    bool
	// rows counts the rows that wait to be written, and made those too that have been. crashed is the value that made had
	// at the last panic.
	rows, made, crashed uint64
	// claimed counts the cycles of a table's chunk, which may have any number of rows. It is 0 where a cycle is a row.
	claimed uint64
	// rowByRow makes the rows go one at a time: after a panic, to find the row that panics, or to commit after each.
	rowByRow bool
	// err is the failure that follows the rows.
	err  error
	done bool
	// cycles is where the rows count once they are written.
	cycles *counters.Count
}

// encode gives the chunk's data with a batch after it, and leaves the chunk as it is.
func (c *chunk[W]) encode(encoder emit.Encoder) []byte {
	if c.blocks != nil && !c.sample {
		return c.data
	}
	return encoder.Append(c.data)
}

// add takes a batch and what encode made of it, and then the error that ended it. It comes last in a fiber's work, so
// that a panic leaves the chunk as it was.
func (c *chunk[W]) add(data []byte, b *kernel.Batch, err error) {
	if c.blocks == nil {
		c.data, c.rows = data, c.rows+uint64(b.Len())
	} else {
		if c.err = c.blocks.add(b); c.err != nil {
			return
		}
		c.data, c.sampleBytes = data[:0], c.sampleBytes+len(data)
	}
	c.made, c.err = c.made+uint64(b.Len()), err
}

func (c *chunk[W]) addHeader(header []byte) {
	switch {
	case c.headless:
	case c.blocks == nil:
		c.data = append(c.data, header...)
	default:
		c.blocks.open().AddHeader(header)
		c.sampleBytes += len(header)
	}
}

// cyclesFor gives the cycles that would have so many rows, to judge by this chunk.
func (c *chunk[W]) cyclesFor(rows uint64) uint64 {
	if c.claimed == 0 {
		return rows
	}
	return rows * c.claimed / max(c.made, 1)
}

// isLarge reports whether the chunk should write what it has before it takes more.
func (c *chunk[W]) isLarge() bool {
	if c.blocks != nil {
		return len(c.blocks.ended) > 0
	}
	return len(c.data) > spillBytes
}

// crash records a panic, and reports whether the one before it is known to have come at the same row.
func (c *chunk[W]) crash() (again bool) {
	if again = c.crashed == c.made; c.rowByRow {
		c.crashed = c.made
	}
	c.rowByRow = true
	return again
}

// batchRows is the number of the cycles to ask for at once.
func (c *chunk[W]) batchRows(cycles span) int {
	if c.rowByRow {
		return 1
	}
	return int(min(cycles.len(), maxChunkRows))
}
