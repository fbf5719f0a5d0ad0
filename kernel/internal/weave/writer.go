package weave

import "github.com/pdrun/pdrun/kernel/internal/value"

// Writer runs a plan on batches, for one goroutine.
type Writer struct{ plan *Plan }

// NewWriter makes a writer.
func (p *Plan) NewWriter() *Writer { return &Writer{plan: p} }

// AppendRows appends the text of the first rows of cols, which are the plan's arguments.
func (w *Writer) AppendRows(dst []byte, cols []*value.Column, rows int) []byte {
	for row := range rows {
		for i := range w.plan.steps {
			s := &w.plan.steps[i]
			dst = s.encode(append(dst, s.before...), cols[s.arg].Value(row))
		}
		dst = append(dst, w.plan.tail...)
	}
	return dst
}
