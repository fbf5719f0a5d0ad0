package actors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// ErrOnePartitionAtATime is the refusal of [Scope.WritePartitions] to join partitions in a shard, or in a format that is
// not plain text.
var ErrOnePartitionAtATime = errors.New("with this format, or with a shard, write one partition at a time")

// Partitions finds a cursor of the scope that has several partitions, and that [kernel.WithPartition] has not narrowed to
// one. The count is 0 if there is none.
func (s *Scope) Partitions() (cursor string, count uint64, err error) {
	for _, cursor := range link.Cursors(s.Program()) {
		narrowed, err := s.Pull(cursor + ".cursor")
		if err != nil {
			return "", 0, err
		}
		if partitions, _ := s.Pull(cursor + ".partitions"); narrowed.IsNone() && !partitions.IsNone() {
			count, err = kernel.As[uint64](partitions)
			return cursor, count, err
		}
	}
	return "", 0, nil
}

// WritePartitions writes the rows of each of the scope's [Scope.Partitions] in turn, as one document with one header.
// Rows holds for each partition. For a scope without partitions, it is [Scope.Write].
//
// A partition is chosen when a program is compiled, so prepare must compile the scope's source again, with the options
// that it is given added. Each partition runs in a sibling of s. All are started before the first row, and have ended on return.
func (s *Scope) WritePartitions(
	ctx context.Context, w io.Writer, rows Rows, prepare func(...kernel.Option) (*scopetree.Prepared, error),
) (Report, error) {
	_, count, err := s.Partitions()
	switch {
	case err != nil:
		return Report{}, err
	case count == 0:
		return s.Write(ctx, w, rows)
	case !emit.IsText(rows.Format) || rows.Shard.Count > 0:
		return Report{}, ErrOnePartitionAtATime
	}
	var parts []*Scope
	defer func() {
		for _, part := range parts {
			_ = part.End() // Its only error says that it has ended already.
		}
	}()
	for i := range count {
		if err := s.admit(ctx, rows.Fibers); err != nil {
			return Report{}, err
		}
		prepared, err := prepare(kernel.WithPartition(i))
		if err != nil {
			return Report{}, err
		}
		part, err := s.parent.Spawn(fmt.Sprint(path.Base(s.Path()), "-partition", i), prepared)
		if err != nil {
			return Report{}, err
		}
		parts = append(parts, part)
	}
	return writeInTurn(ctx, w, rows, parts)
}

// writeInTurn writes the rows of each scope after those of the one before, as one document.
func writeInTurn(ctx context.Context, w io.Writer, rows Rows, scopes []*Scope) (total Report, err error) {
	var document io.WriteCloser
	rows.Format, document = emit.Enclose(rows.Format, w)
	defer func() {
		if err == nil || total.Cycles > 0 { // A run that was refused writes nothing, not even an empty array.
			err = errors.Join(err, document.Close())
		}
	}()
	if progress := rows.Progress; progress != nil {
		rows.Progress = func(written uint64) { progress(total.Cycles + written) }
	}
	for _, scope := range scopes {
		report, err := scope.Write(ctx, document, rows)
		total.Cycles, total.Restarts = total.Cycles+report.Cycles, total.Restarts+report.Restarts
		if err != nil {
			return total, err
		}
		// The header of a traversal comes with its first row, and any other comes even without rows.
		_, _, plain := scope.Extent(rows)
		rows.Headless = rows.Headless || plain || total.Cycles > 0
	}
	return total, nil
}
