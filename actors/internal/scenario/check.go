package scenario

import (
	"cmp"
	"context"
	"slices"

	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/scopetree"
)

// Check builds each scope once, out of the host's sight and outside its metrics. It sends nothing, and writes no wire.
// Visit gets each scope before those beneath it.
func (w *Walk) Check(ctx context.Context, host *scopetree.Scope, visit func(*scopetree.Scope) error) error {
	w.checks = true
	params, err := w.Start(host.Twin())
	if err != nil {
		return err
	}
	return params.check(ctx, visit)
}

func (l *Level) check(ctx context.Context, visit func(*scopetree.Scope) error) error {
	defer l.Scope.End() //nolint:errcheck // Nothing else can end it.
	if l.Phase != nil {
		p, err := l.Compile()
		for _, op := range p.Ops {
			err = cmp.Or(err, visit(op.Scope))
		}
		l.walk.written = l.walk.written || slices.ContainsFunc(p.Ops, (*ops.Program).WritesShared)
		return err
	}
	if l.node != nil {
		if _, err := l.trippedRule(); err != nil {
			return err
		}
	}
	for {
		child, err := l.Next(ctx)
		if child == nil {
			return err
		}
		if err := visit(child.Scope); err != nil {
			return err
		}
		if err := child.check(ctx, visit); err != nil {
			return err
		}
	}
}

// unlessUnknowable lets a check pass a failure that may come only from a shared wire that has not been written yet.
func (w *Walk) unlessUnknowable(err error) error {
	if w.written {
		return nil
	}
	return err
}
