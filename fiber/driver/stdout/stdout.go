// Package stdout is the driver of the adapter "stdout": it prints each op as text, with its wires pasted in raw.
//
// The settings are format (stmt, json, jsonl, csv, tsv, raw, assignments or readout), filename, header, separator, color
// and stdout (terminal, eventlog or silent). An op may have any fields; the default format prints only stmt, if there
// is one. The text is also the op's reply. docs/workloads.md has the details.
//
// An op fails with a [driver.Error] named BindError or WriteError. Output is buffered, so the op that reports a failed
// write may not be the first whose text was lost.
package stdout

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// New returns a driver that prints to w, or to the file that the setting filename names. It makes one write at a time,
// each of whole lines, and never closes w.
//
// The driver serves one run at a time. It is also a [driver.Checker], and an [io.Closer], which the run closes.
func New(w io.Writer) driver.Driver {
	return &printer{terminal: newSink(w), files: map[string]file{}}
}

type printer struct {
	terminal *sink

	mu sync.Mutex
	// files stay open until the run ends, so that only the first phase truncates them.
	files map[string]file
}

type file struct {
	*sink
	io.Closer
}

func (*printer) Settings() []string { return settings() }

func (*printer) Check(op *workload.Op) error {
	_, err := newLayout(op)
	return err
}

func (*printer) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	l, err := newLayout(op)
	if err != nil {
		return "", err
	}
	text, err := l.render(nil, args, false)
	return string(text), err
}

func (p *printer) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{ops: make([]printedOp, len(ops))}
	for i, op := range ops {
		l, err := newLayout(op)
		if err != nil {
			return nil, err
		}
		s.ops[i].layout = l
		if s.ops[i].sink, err = p.sink(op.Settings["filename"]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (p *printer) sink(name string) (*sink, error) {
	if name == "" || name == "stdout" {
		return p.terminal, nil
	}
	name = filepath.Clean(name)
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, ok := p.files[name]; !ok {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return nil, err
		}
		f, err := os.Create(name)
		if err != nil {
			return nil, err
		}
		p.files[name] = file{newSink(f), f}
	}
	return p.files[name].sink, nil
}

// Close ends a run, and reports any output that was lost in it.
func (p *printer) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.terminal.finish()
	for _, f := range p.files {
		err = errors.Join(err, f.finish(), f.Close())
	}
	clear(p.files)
	return err
}

type session struct {
	ops           []printedOp
	text, colored []byte
}

type printedOp struct {
	*layout
	sink *sink
}

func (s *session) Do(_ context.Context, i int, args []kernel.Value) (_ driver.Reply, err error) {
	op := s.ops[i]
	if s.text, err = op.render(s.text[:0], args, false); err != nil {
		return driver.Reply{}, err
	}
	shown := s.text
	if op.color {
		s.colored, _ = op.render(s.colored[:0], args, true) // The same values have just been rendered.
		shown = s.colored
	}
	if !op.silent {
		if err := op.sink.writeLine(op.header, shown); err != nil {
			return driver.Reply{}, &driver.Error{Name: "WriteError", Err: err}
		}
	}
	return driver.Reply{Body: s.text}, nil
}

func (s *session) Close() (err error) {
	for _, op := range s.ops {
		if failed := op.sink.flush(); failed != nil {
			err = failed
		}
	}
	return err
}
