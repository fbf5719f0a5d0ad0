package fiber

import (
	"sort"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// blocks are the blocks of one chunk of a block format. Most chunks have one. Where rows are much longer than those of
// the sample, a block ends with the row that brings it to the limit, wherever in a batch that row lies.
type blocks struct {
	file  emit.BlockFile
	limit int
	// rowBytes is what a row counts for besides its text. It bounds a block of numbers, in a chunk whose rows are not bounded.
	rowBytes int

	// current is the block being filled, if there is one, with its rows and their size.
	current     emit.Block
	rows, bytes int
	// ended are the blocks that wait to be written, and spare those that have been.
	ended, spare []emit.Block
	endedRows    uint64
}

func (s *blocks) open() emit.Block {
	switch last := len(s.spare) - 1; {
	case s.current != nil:
	case last >= 0:
		s.current, s.spare = s.spare[last], s.spare[:last]
	default:
		s.current = s.file.NewBlock()
	}
	return s.current
}

// add takes the rows of a batch. After a failure, the block in hand is not fit to write and is dropped.
func (s *blocks) add(b *kernel.Batch) error {
	for first, end := 0, b.Len(); first < b.Len(); first, end = end, b.Len() {
		room, size := s.limit-s.bytes, s.size(b, first, end)
		if size >= room {
			end = first + sort.Search(end-first, func(rows int) bool { return s.size(b, first, first+rows) >= room })
		}
		if err := link.Within(b, first, end, s.open().Add); err != nil {
			s.current, s.rows, s.bytes = nil, 0, 0
			return err
		}
		if s.rows, s.bytes = s.rows+end-first, s.bytes+size; size >= room {
			s.end()
		}
	}
	return nil
}

func (s *blocks) size(b *kernel.Batch, first, end int) int {
	return link.SpanBytes(b, first, end) + s.rowBytes*(end-first)
}

// end ends the block in hand, unless it has no rows.
func (s *blocks) end() {
	if s.rows > 0 {
		s.ended, s.endedRows = append(s.ended, s.current), s.endedRows+uint64(s.rows)
		s.current, s.rows, s.bytes = nil, 0, 0
	}
}

// seal readies the blocks that have ended, and says how many rows they hold. After a failure it drops them all.
func (s *blocks) seal() (rows uint64, err error) {
	rows, s.endedRows = s.endedRows, 0
	for _, block := range s.ended {
		if err := send(block.Seal); err != nil {
			s.ended = nil
			return 0, err
		}
	}
	return rows, nil
}

func (s *blocks) commit() error {
	for _, block := range s.ended {
		if err := block.Commit(); err != nil {
			return err
		}
	}
	s.spare, s.ended = append(s.spare, s.ended...), s.ended[:0]
	return nil
}
