// Package stdout is the driver of the adapter "stdout": it prints each op as text, with its wires pasted in raw.
//
// The settings are format (stmt, json, jsonl, csv, tsv, raw, assignments or readout), filename, header, separator, color
// and stdout (terminal, eventlog or silent). An op may have any fields; the default format prints only stmt, if there
// is one. The text is also the op's reply. docs/adapters.md has the details.
//
// An op fails with a [driver.Error] named BindError or WriteError. Output is buffered, so the op that reports a failed
// write may not be the first whose text was lost.
package stdout

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fields"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/runfiles"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// New returns a driver that prints to w, or to the file that the setting filename names. It makes one write at a time,
// each of whole lines, and never closes w.
//
// The driver serves one run at a time. It is also a [driver.Checker], and an [io.Closer], which the run closes. A file
// that was there is replaced then, if the run completed; if not, the lines are left in NAME.partial.
func New(w io.Writer, opts ...Option) driver.Driver {
	p := &printer{terminal: newSink(w), sinks: map[*runfiles.Output]*sink{}, headers: map[*runfiles.Output]string{}}
	p.files = &p.own
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Option changes the driver.
type Option func(*printer)

// WithFiles makes the driver's files part of a set that the caller closes, after the run.
func WithFiles(files *runfiles.Set) Option { return func(p *printer) { p.files = files } }

type printer struct {
	terminal *sink
	// files is own, unless the caller gave a set.
	files *runfiles.Set
	own   runfiles.Set

	mu sync.Mutex
	// sinks last until the run ends, so that each phase goes on from the one before.
	sinks     map[*runfiles.Output]*sink
	headers   map[*runfiles.Output]string
	abandoned bool
}

func (*printer) Settings() []string { return settings() }

func (p *printer) Check(op *workload.Op) error {
	l, err := newLayout(op)
	if err == nil {
		_, err = p.claim(l)
	}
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
		if s.ops[i].sink, err = p.sink(l); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// claim reserves the file that an op prints to, and touches none. It gives nil for the terminal.
func (p *printer) claim(l *layout) (file *runfiles.Output, err error) {
	name := l.op.Settings["filename"]
	if name == "" || name == "stdout" {
		return file, nil
	}
	if err = runfiles.CheckTextName(name); err == nil {
		file, err = p.files.Output("the stdout adapter's filename", name)
	}
	if err != nil {
		return nil, &driver.FieldError{Offset: l.op.Offset, Err: err}
	}
	if l.header == "" || l.silent || file.IsStream() {
		return file, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if other := cmp.Or(p.headers[file], l.header); other != l.header {
		return nil, fields.Errorf(l.op.Offset, "%s would have two headers (%s, then %s); give this op a filename of its own", name, other, l.header)
	}
	p.headers[file] = l.header
	return file, nil
}

func (p *printer) sink(l *layout) (*sink, error) {
	file, err := p.claim(l)
	if file == nil {
		return p.terminal, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sinks[file] == nil {
		if err := os.MkdirAll(filepath.Dir(l.op.Settings["filename"]), 0o777); err != nil {
			return nil, err
		}
		if _, err := file.Write(nil); err != nil {
			return nil, err
		}
		p.sinks[file] = newSink(file)
	}
	return p.sinks[file], nil
}

// Abandon tells the driver, before Close, that the run did not complete.
func (p *printer) Abandon() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.abandoned = true
}

// Close ends a run, and reports any output that was lost in it, or left beside an old file.
func (p *printer) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.terminal.finish()
	for _, s := range p.sinks {
		err = errors.Join(err, s.finish())
	}
	notes, closeErr := p.own.Close(!p.abandoned)
	for _, note := range notes {
		err = errors.Join(err, errors.New(note))
	}
	clear(p.sinks)
	clear(p.headers)
	p.abandoned = false
	return errors.Join(err, closeErr)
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
