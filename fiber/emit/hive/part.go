package hive

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pdrun/pdrun/fiber/emit"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// part is the file of one value.
type part struct {
	folder           *Folder
	value, subfolder string
	staged           appender

	// The rows that wait are text, or for a binary format, rows. Waiting is their size.
	text    []byte
	rows    *kernel.Batch
	waiting int

	// One of these is set by the first write.
	document io.WriteCloser
	file     emit.BlockFile
}

func (f *Folder) newPart(value string, number int) (*part, error) {
	name, err := subfolder(f.layout.Column, value)
	staged := appender(filepath.Join(f.stage, fmt.Sprint(number, ".partial")))
	return &part{folder: f, value: value, subfolder: name, staged: staged}, err
}

func (p *part) add(g *group, from *kernel.Batch, columns []int) error {
	size, enough := len(g.text), textBytes
	if format, ok := p.folder.layout.Format.(emit.BlockFormat); ok {
		enough = format.BlockBytes()
	}
	if !holdsText(p.folder.layout.Format) {
		if p.rows == nil {
			p.rows = link.NewHeld(from, columns)
		}
		size = link.Hold(p.rows, from, columns, g.rows)
	}
	p.text = append(p.text, g.text...)
	p.waiting, p.folder.waiting = p.waiting+size, p.folder.waiting+size
	if p.waiting < enough {
		return nil
	}
	return p.write()
}

// write writes the rows that wait, and lets go of their storage.
func (p *part) write() (err error) {
	layout, text, rows := &p.folder.layout, p.text, p.rows
	p.folder.waiting -= p.waiting
	p.text, p.rows, p.waiting = nil, nil, 0
	var header []byte
	if p.document == nil && p.file == nil {
		if !layout.Headless {
			header = layout.Format.Header(p.folder.wires)
		}
		if format, ok := layout.Format.(emit.BlockFormat); !ok {
			_, p.document = emit.Enclose(layout.Format, p.staged)
		} else if p.file, err = format.Create(p.staged, p.folder.wires); err != nil {
			return err
		}
	}
	if p.document != nil {
		_, err = p.document.Write(append(header, text...))
		return err
	}
	if rows == nil && len(text) == 0 {
		return nil
	}
	block := p.file.NewBlock()
	block.AddHeader(append(header, text...))
	for first := 0; rows != nil && first < rows.Len(); first += batchRows {
		if err := link.Within(rows, first, min(first+batchRows, rows.Len()), block.Add); err != nil {
			return err
		}
	}
	if err := block.Seal(); err != nil {
		return err
	}
	return block.Commit()
}

func (p *part) close() error {
	if err := p.write(); err != nil {
		return err
	}
	var end io.Closer = p.document
	if p.file != nil {
		end = p.file
	}
	p.document, p.file = nil, nil
	return end.Close()
}

// appender is a file that is open only while it is written to, so that any number of parts take one descriptor.
type appender string

func (a appender) Write(p []byte) (int, error) {
	file, err := os.OpenFile(string(a), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(p)
	return n, errors.Join(err, file.Close())
}
