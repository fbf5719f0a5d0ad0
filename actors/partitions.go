package actors

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"sync"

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
// that it is given added. Each partition runs in a sibling of s. All are started before the first row, and each
// ends after its last. They get what [Scope.SetWire] writes to s.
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
	defer s.markTraversing()()
	var parts []*Scope
	defer func() {
		for _, part := range parts {
			_ = part.End() // Its only error says that it has ended already.
		}
		s.partitions.mu.Lock()
		defer s.partitions.mu.Unlock()
		s.partitions.live = slices.DeleteFunc(s.partitions.live, func(part *Scope) bool { return part.life.Err() != nil })
	}()
	for i := range count {
		if err := s.admit(ctx, rows.Fibers); err != nil {
			return Report{}, err
		}
		prepared, err := prepare(kernel.WithPartition(i))
		if err != nil {
			return Report{}, err
		}
		part, err := s.parent.spawnPartOf(fmt.Sprint(path.Base(s.Path()), "-partition", i), prepared, s)
		if err != nil {
			return Report{}, err
		}
		parts = append(parts, part)
		if err := s.addPartition(part); err != nil {
			return Report{}, err
		}
	}
	return writeInTurn(ctx, w, rows, parts)
}

// writeInTurn writes the rows of each scope after those of the one before, as one document, and ends the scope.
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
		_ = scope.End() // A write to it could change nothing more.
	}
	return total, nil
}

// partitionSet has the scopes that run a scope's partitions. Each is a program of its own, with its own cells.
type partitionSet struct {
	// possible says that the scope has a cursor.
	possible bool

	mu   sync.Mutex
	live []*Scope
	// written names the scope's own wires that have been set.
	written []string
}

// addPartition gives a partition the writes that came before it, and has it get those to come.
func (s *Scope) addPartition(part *Scope) error {
	s.partitions.mu.Lock()
	defer s.partitions.mu.Unlock()
	s.partitions.live = append(s.partitions.live, part)
	for _, name := range s.partitions.written {
		if err := s.copyWire(name, part); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scope) passToPartitions(name string) error {
	if w, own := s.Program().Wire(name); !own || w.Kind == kernel.AutoExtern { // An outer cell is theirs already.
		return nil
	}
	s.partitions.mu.Lock()
	defer s.partitions.mu.Unlock()
	if !slices.Contains(s.partitions.written, name) {
		s.partitions.written = append(s.partitions.written, name)
	}
	for _, part := range s.partitions.live {
		if err := s.copyWire(name, part); err != nil && !errors.Is(err, scopetree.ErrEnded) {
			return err
		}
	}
	return nil
}

func (s *Scope) copyWire(name string, to *Scope) error {
	v, err := s.Pull(name)
	if err != nil {
		return err
	}
	return to.SetWire(name, v)
}
