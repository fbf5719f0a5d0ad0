package cql

import (
	"context"
	"time"
)

// deadline limits one attempt after another. It keeps its context until that ends, as a new one for each attempt is a
// large part of an op's cost.
type deadline struct {
	parent, ctx context.Context //nolint:containedctx // They are kept only to be used again under the same parent.
	cancel      context.CancelFunc
	timer       *time.Timer
}

func (d *deadline) start(parent context.Context, limit time.Duration) context.Context {
	if d.parent == parent {
		d.timer.Reset(limit)
		return d.ctx
	}
	d.release()
	d.parent = parent
	d.ctx, d.cancel = context.WithCancel(parent)
	d.timer = time.AfterFunc(limit, d.cancel)
	return d.ctx
}

// stop reports whether the limit had passed.
func (d *deadline) stop() (passed bool) {
	if passed = !d.timer.Stop(); passed {
		d.release()
	}
	return passed
}

func (d *deadline) release() {
	if d.parent != nil {
		d.cancel()
		d.parent = nil
	}
}
