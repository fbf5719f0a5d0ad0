package load

import (
	"context"
	"fmt"
	"io"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// dryDriver describes what a driver would send.
type dryDriver struct {
	driver driver.Driver
	w      io.Writer
}

type drySession struct {
	dryDriver
	ops []*workload.Op
}

func (d dryDriver) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	return drySession{d, ops}, nil
}

func (s drySession) Do(_ context.Context, op int, args []kernel.Value) (_ driver.Reply, err error) {
	text := fmt.Sprint(s.ops[op].Name, " ", args)
	if checker, ok := s.driver.(driver.Checker); ok {
		if text, err = checker.Describe(s.ops[op], args); err != nil {
			return driver.Reply{}, err
		}
	}
	_, err = fmt.Fprintln(s.w, text)
	return driver.Reply{}, err
}

func (drySession) Close() error { return nil }

// pretend stands in for a reply, so that the ops that read its captures can still be shown.
func (b *boundOp) pretend(w *worker) {
	zero, _ := kernel.ValueOf(0) // An int always converts.
	for _, c := range b.plan.Captures {
		w.keep(c.Wire, zero)
	}
	for _, name := range b.results {
		w.keep(name, zero)
	}
}
