package actors

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/pdrun/pdrun/actors/internal/structs"
)

// RowsOf gives a data set as structs, in cycle order, computed in columns on fibers. The fields of T choose the columns,
// so the Columns and Format of rows are not used. An error comes last, after the rows before it.
//
// An exported field takes the wire of its `polydat:"name"` tag, or else of its own name, whatever its letter case and
// underscores: UserID takes user_id. The tag "-" leaves a field out. A pointer is nil for None. It is an error if None
// meets another field, or a value does not fit its field.
//
// Rows are made ahead of the loop, as they are for [Scope.Write].
func RowsOf[T any](ctx context.Context, s *Scope, rows Rows) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		ctx, cancel := s.within(ctx)
		defer cancel(nil)
		names := structs.Names(s.tree)
		if s.table != nil { // A param must not take a field from a column of a like name.
			names = s.tree.Program().Columns()
		}
		format, err := structs.NewFormat[T](ctx, names)
		if err != nil {
			yield(none, err)
			return
		}
		rows := rows
		rows.Columns, rows.Format = format.Columns(), format
		written := make(chan error, 1)
		go func() {
			defer close(written)
			_, err := s.Write(ctx, io.Discard, rows)
			written <- err
		}()
		defer func() {
			cancel(nil)
			<-written
		}()
		for ctx.Err() == nil {
			select {
			case block := <-format.Blocks:
				for i := 0; i < len(block.Rows) && ctx.Err() == nil; i++ {
					if !yield(block.Rows[i], nil) {
						return
					}
				}
				if block.Err != nil && ctx.Err() == nil {
					yield(none, block.Err)
					return
				}
			case err := <-written:
				if err != nil {
					yield(none, cmp.Or(context.Cause(ctx), err))
				}
				return
			}
		}
		yield(none, context.Cause(ctx))
	}
}
