// Package structs is the format behind actors.RowsOf. Its blocks are slices of a host's struct, which fibers fill side by
// side and hand over in cycle order.
package structs

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
)

// blockBytes is small, so that a block is still in the cache when the host reads it.
const blockBytes = 64 << 10

// Format sends each block to Blocks, and writes nothing. Its rows are measured as text, to size the blocks.
type Format[T any] struct {
	emit.Format
	Blocks chan Block[T]

	ctx     context.Context
	fields  []field
	columns []string
	// sent counts the rows that have gone to Blocks.
	sent uint64
}

// Block is consecutive rows, and then the error of a row that does not fit a T.
type Block[T any] struct {
	Rows []T
	Err  error
}

// NewFormat matches the fields of T with the named wires. Blocks are sent until ctx ends.
func NewFormat[T any](ctx context.Context, names []string) (*Format[T], error) {
	fields, columns, err := fieldsOf(reflect.TypeFor[T](), names)
	if err == nil && len(fields) == 0 {
		err = fmt.Errorf("%s has no exported field to take a wire", reflect.TypeFor[T]())
	}
	return &Format[T]{Format: emit.Text(), Blocks: make(chan Block[T]), ctx: ctx, fields: fields, columns: columns}, err
}

// Names lists the wires that a scope and its traversals see.
func Names(scope *scopetree.Scope) []string {
	names := appendBodyNames(scope.Names(), scope.Program())
	slices.Sort(names)
	return slices.Compact(names)
}

func appendBodyNames(names []string, p *kernel.Program) []string {
	for _, t := range link.Traversals(p) {
		for _, w := range t.Body().Wires() {
			names = append(names, w.Name)
		}
		names = appendBodyNames(names, t.Body())
	}
	return names
}

// Columns names the wires that the fields take.
func (f *Format[T]) Columns() []string { return f.columns }

// Create implements [emit.BlockFormat].
func (f *Format[T]) Create(io.Writer, []kernel.Wire) (emit.BlockFile, error) { return f, nil }

// BlockBytes implements [emit.BlockFormat].
func (*Format[T]) BlockBytes() int { return blockBytes }

// HasSchema implements [emit.BlockFormat]. Each value is converted by itself, so traversals may differ in their types.
func (*Format[T]) HasSchema() bool { return false }

// NewBlock implements [emit.BlockFile].
func (f *Format[T]) NewBlock() emit.Block { return &block[T]{format: f} }

// Close implements [emit.BlockFile].
func (*Format[T]) Close() error { return nil }

type block[T any] struct {
	Block[T]
	format *Format[T]
}

func (*block[T]) AddHeader([]byte) {}
func (*block[T]) Seal() error      { return nil }

func (k *block[T]) Add(b *kernel.Batch) error {
	if k.Err != nil {
		return nil
	}
	first, wires := len(k.Rows), b.Wires()
	k.Rows = append(k.Rows, make([]T, b.Len())...)
	for _, f := range k.format.fields {
		if filled, err := f.fill(reflect.ValueOf(k.Rows[first:]), b, wires[f.column].Type); err != nil {
			k.Rows, k.Err = k.Rows[:first+filled], fmt.Errorf("the wire '%s' for the field %s: %w", wires[f.column].Name, f.Name, err)
		}
	}
	return nil
}

func (k *block[T]) Commit() error {
	f, full := k.format, k.Block
	k.Block = Block[T]{Rows: make([]T, 0, len(full.Rows))}
	if f.sent += uint64(len(full.Rows)); full.Err != nil {
		full.Err = fmt.Errorf("after %d rows, %w", f.sent, full.Err)
	}
	select {
	case f.Blocks <- full:
		return full.Err
	case <-f.ctx.Done():
		return f.ctx.Err()
	}
}
