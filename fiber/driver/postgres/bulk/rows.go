package bulk

import (
	"bytes"
	"context"
	"io"
	"slices"
)

// rowWriter takes a source's text in any pieces, and passes on whole rows that are fit for their columns.
type rowWriter struct {
	load   *load
	target *target
	// send is given the rows, and the number of those before them. It may not keep them.
	send         func(rows []byte, before uint64) error
	asIs         bool
	count        uint64
	rest, fitted []byte
}

func (l *load) produce(ctx context.Context, t *target, send func(rows []byte, before uint64) error) error {
	asIs := !slices.ContainsFunc(t.columns, func(c *column) bool { return c.fit != nil || c.Generated })
	return failure(t.SQL, 0, t.source.Write(ctx, &rowWriter{load: l, target: t, send: send, asIs: asIs}))
}

func (w *rowWriter) Write(p []byte) (_ int, err error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if rows := p[:end]; end > 0 {
		if len(w.rest) > 0 {
			rows = append(w.rest, rows...)
			w.rest = rows[:0]
		}
		if !w.asIs {
			if rows, err = w.fit(rows); err != nil {
				return 0, err
			}
		}
		if err := w.send(rows, w.count); err != nil {
			return 0, err
		}
		n := uint64(bytes.Count(rows, []byte("\n")))
		w.count += n
		if total := w.load.sent.Add(n); w.load.Progress != nil {
			w.load.Progress(total)
		}
	}
	w.rest = append(w.rest, p[end:]...)
	return len(p), nil
}

func (w *rowWriter) fit(rows []byte) (_ []byte, err error) {
	dst, columns := w.fitted[:0], w.target.columns
	for row := w.count + 1; len(rows) > 0; row++ {
		for i, c := range columns {
			separator := byte('\t')
			if i == len(columns)-1 {
				separator = '\n'
			}
			end := bytes.IndexByte(rows, separator)
			cell := rows[:end]
			switch rows = rows[end+1:]; {
			case c.Generated:
				continue
			case c.fit == nil || string(cell) == `\N`:
				dst = append(dst, cell...)
			default:
				if dst, err = c.fit(dst, cell); err != nil {
					return nil, &Error{Table: w.target.SQL, Row: row, Column: c.Name, Err: err}
				}
			}
			dst = append(dst, '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	w.fitted = dst
	return dst, nil
}

// stream sends all of a target's rows to a table, in order and in one statement, at whose end the keys are checked.
func (l *load) stream(ctx context.Context, t *target, table string) error {
	r, w := io.Pipe()
	producing, stop := context.WithCancel(ctx)
	defer stop()
	produced := make(chan error, 1)
	go func() {
		err := l.produce(producing, t, func(rows []byte, _ uint64) error {
			_, err := w.Write(rows)
			return err
		})
		produced <- err
		w.CloseWithError(err)
	}()
	_, err := l.conn.CopyFrom(ctx, r, t.copyInto(table))
	select {
	case cause := <-produced:
		if cause != nil {
			return cause
		}
	default: // The server has refused a row, or the statement.
		stop()
		r.Close()
		<-produced
	}
	return failure(t.SQL, 0, err)
}
