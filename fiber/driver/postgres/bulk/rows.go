package bulk

import (
	"context"
	"io"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

func (l *load) produce(ctx context.Context, t *target, send func(rows []byte, before uint64) error) error {
	return failure(t.SQL, 0, t.source.Write(ctx, &tableload.Writer{Table: t.SQL, Columns: t.columns, Send: func(rows []byte, before, n uint64) error {
		if err := send(rows, before); err != nil {
			return err
		}
		if total := l.sent.Add(n); l.Progress != nil {
			l.Progress(total)
		}
		return nil
	}}))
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
