package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// Spans views a column of str, bytes, json or 16-byte values, until the next Fill. A row's word has an offset into arena
// in its high half, and a length in its low half. That of a None means nothing.
func Spans(b *kernel.Batch, column int) (words []uint64, arena []byte) {
	c := (*core.Batch)(b).Columns()[column]
	return c.Words[:b.Len()], c.Bytes[:cap(c.Bytes)]
}
