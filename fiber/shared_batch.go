package fiber

import (
	"context"

	"github.com/pdrun/pdrun/kernel/link"
)

// writeShared adds the rows of as many pieces as can share one batch, and reports whether it has dealt with any. If not,
// the piece in hand must be written by itself. So must a body's first, which gives the state what all have in common.
func (f *traversalsFiber) writeShared(ctx context.Context, c *chunk[pieces]) (dealt bool, err error) {
	first := &c.work.list[f.next]
	w := f.writers[first.body]
	if w == nil || !first.short || c.rowByRow || f.next < f.aloneUntil {
		return false, nil
	}
	if w.shared == nil {
		w.shared = first.sweep.Traversal.Share(w.batch)
	}
	rows, limit := 0, w.shared.Limit()
	f.parts = f.parts[:0]
	for i := f.next; i < len(c.work.list); i++ {
		p := &c.work.list[i]
		if p.body != first.body || !p.short || rows+int(p.cycles.len()) > limit {
			break
		}
		f.parts, rows = append(f.parts, link.Part{Record: p.tuple, First: p.cycles.next, End: p.cycles.end}), rows+int(p.cycles.len())
	}
	if rows == 0 {
		return false, nil
	}
	if err := f.job.makeRoom(ctx, c); err != nil {
		return false, err
	}
	if !w.shared.Fill(c.work.tuples, f.parts, rows) {
		if w.shared.Limit() < rows {
			return f.writeShared(ctx, c)
		}
		f.aloneUntil = f.next + len(f.parts)
		return false, nil
	}
	if first.header {
		c.addHeader(first.body.header)
		first.header = false
	}
	c.add(c.encode(w.encoder), w.batch, nil)
	f.next += len(f.parts)
	return true, nil
}
