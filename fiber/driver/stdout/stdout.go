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
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link/runfiles"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// New returns a driver that prints to w, or to the file that the setting filename names. It makes one write at a time,
// each of whole lines, and never closes w.
//
// Any number of runs may share the driver, but not one file at once. All that an op printed has been written when its
// session has closed. A file that was there is replaced when the run completes; if it does not, the lines are left in
// NAME.partial. The driver is also a [driver.Declarer], a [driver.Checker] and a [driver.RunStarter]. A host that opens
// sessions itself, or wraps the driver without StartRun, ends their files by closing it as an [io.Closer].
func New(w io.Writer, opts ...Option) driver.Driver {
	shared := &outputs{terminal: serialWriter{w: w}, inUse: map[*runfiles.Output]fs.FileInfo{}}
	for _, opt := range opts {
		opt(shared)
	}
	return newPrinter(shared)
}

// Option changes the driver.
type Option func(*outputs)

// WithFiles makes the driver's files part of a set that the caller closes, after the run.
func WithFiles(files *runfiles.Set) Option { return func(o *outputs) { o.hostFiles = files } }

// outputs is what all the runs of one driver share.
type outputs struct {
	terminal  serialWriter
	hostFiles *runfiles.Set

	mu sync.Mutex
	// inUse has the files that some run is writing.
	inUse map[*runfiles.Output]fs.FileInfo
}

// create makes the file, unless another run is writing it.
func (o *outputs) create(file *runfiles.Output, name string) error {
	if file.IsStream() {
		_, err := file.Write(nil)
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if info, err := os.Stat(name); err == nil {
		for other, used := range o.inUse {
			if other != file && os.SameFile(info, used) {
				return fmt.Errorf("another run is writing %s; give each its own filename", name)
			}
		}
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	_, err := file.Write(nil)
	if err == nil {
		o.inUse[file], err = os.Stat(name)
	}
	return err
}

func (o *outputs) release(file *runfiles.Output) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.inUse, file)
}

// printer is the driver as one run has it.
type printer struct {
	shared *outputs
	// files is own, unless the host gave a set.
	files *runfiles.Set
	own   runfiles.Set

	mu sync.Mutex
	// sinks last until the run ends, so that each phase goes on from the one before. The terminal's has the key nil.
	sinks   map[*runfiles.Output]*sink
	headers map[*runfiles.Output]string
}

func newPrinter(shared *outputs) *printer {
	p := &printer{shared: shared, sinks: map[*runfiles.Output]*sink{}, headers: map[*runfiles.Output]string{}}
	p.files = cmp.Or(shared.hostFiles, &p.own)
	return p
}

func (p *printer) StartRun() (driver.Driver, func(completed bool) error) {
	run := newPrinter(p.shared)
	return run, run.end
}

func (*printer) Declare() workload.Declaration { return declaration() }

func (*printer) Settings() []string { return declaration().Settings }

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
		return nil, driver.Errorf(l.op.Offset, "%s would have two headers (%s, then %s); give this op a filename of its own", name, other, l.header)
	}
	p.headers[file] = l.header
	return file, nil
}

func (p *printer) sink(l *layout) (*sink, error) {
	file, err := p.claim(l)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.sinks[file] != nil:
	case file == nil:
		p.sinks[nil] = newSink(&p.shared.terminal)
	default:
		if err := p.shared.create(file, l.op.Settings["filename"]); err != nil {
			return nil, err
		}
		p.sinks[file] = newSink(file)
	}
	return p.sinks[file], nil
}

// Close ends the files of the sessions that were opened outside any run, as if a run had completed.
func (p *printer) Close() error { return p.end(true) }

// end closes the run's files, which its sessions have flushed. It reports any output that is left beside an old file.
func (p *printer) end(completed bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	notes, err := p.own.Close(completed)
	for _, note := range notes {
		err = errors.Join(err, errors.New(note))
	}
	for file := range p.sinks {
		p.shared.release(file)
	}
	clear(p.sinks)
	clear(p.headers)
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
