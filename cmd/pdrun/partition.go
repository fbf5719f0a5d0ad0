package main

import (
	"fmt"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// unchosen finds a top-level cursor that has several partitions and has not been narrowed to one. The count is 0 if
// there is none.
func unchosen(scope *actors.Scope) (cursor string, partitions uint64, err error) {
	for _, cursor := range scope.Program().Cursors() {
		narrowed, err := scope.Pull(cursor + ".cursor")
		if err != nil {
			return "", 0, err
		}
		if count, _ := scope.Pull(cursor + ".partitions"); narrowed.IsNone() && !count.IsNone() {
			partitions, err = kernel.As[uint64](count)
			return cursor, partitions, err
		}
	}
	return "", 0, nil
}

// parts starts the scopes whose rows make up the run: one or, as in Polydat, one for each partition of a cursor when
// --fibers is set to their number.
func (r *runFlags) parts(start func(name string, opts ...kernel.Option) (*actors.Scope, error), fibersSet bool) ([]*actors.Scope, error) {
	scope, err := start("main")
	if err != nil {
		return nil, err
	}
	cursor, n, err := unchosen(scope)
	switch {
	case err != nil || n == 0:
		return []*actors.Scope{scope}, err
	case !fibersSet || r.fibers.n != n:
		return nil, fmt.Errorf("cursor '%s' has %d partitions; pass --partition I to run one, or --fibers %d to run each in turn", cursor, n, n)
	}
	scopes := make([]*actors.Scope, n)
	for i := range n {
		if scopes[i], err = start(fmt.Sprint("partition", i), kernel.WithPartition(i)); err != nil {
			return nil, err
		}
	}
	return scopes, nil
}
