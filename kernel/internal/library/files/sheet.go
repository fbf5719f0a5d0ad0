package files

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// sheet is a parsed CSV file.
type sheet struct {
	text      string
	separator rune
	// header has empty cells if the file has no header, and none if it has no rows.
	header record
	// title is a line above the header that could be the header itself.
	title *record
	rows  []row
	// cells has the text of every cell, one after another. Cell i lies between edges i and i+1.
	cells []byte
	edges []uint32
	// fault says why the rows cannot be used. It yields to a doubt about the title, which may be its cause.
	fault error
}

// row is a record in few bytes. The size of a file keeps every number within 32 bits.
type row struct {
	line, start, end uint32
	// first is the number of its first cell in the sheet. For width, see record.
	first, count, width uint32
	afterBlank          bool
}

// Size is the bytes of the file's text.
func (s *sheet) Size() int { return len(s.text) }

func (s *sheet) raw(r row) string { return s.text[r.start:r.end] }

// cell is empty past the end of the row, since many writers leave out the empty cells there.
func (s *sheet) cell(r row, column int) string {
	if column >= int(r.count) {
		return ""
	}
	i := int(r.first) + column
	return value.View(s.cells[s.edges[i]:s.edges[i+1]])
}

func (s *sheet) cellsOf(r row) []string {
	cells := make([]string, r.count)
	for i := range cells {
		cells[i] = s.cell(r, i)
	}
	return cells
}

func parseSheet(text, separator string, wanted rowRange) (*sheet, error) {
	t, err := newTable(text, separator)
	if err != nil {
		return nil, err
	}
	s := &sheet{text: t.text, separator: t.separator, edges: []uint32{0}}
	header, doubtful := t.header()
	above := header.line
	switch {
	case wanted.headless && len(t.sample) > 0:
		header, above = record{line: t.sample[0].line, cells: make([]string, len(t.sample[0].cells))}, 0
	case doubtful:
		s.title = &t.sample[0]
	case len(header.cells) == 1 && wanted.from == "":
		if below, ok := t.belowTitle(); ok && len(below.cells) == 1 {
			s.title, header, above = &t.sample[0], below, below.line
		}
	}
	if s.header = header; len(header.cells) == 1 && separator == "" && !t.declared {
		// One name means one column, so the semicolons, tabs or bars below it are text.
		s.separator = ','
	}
	for r, err := range records(s.text, s.separator) {
		if err != nil {
			return nil, err
		}
		if r.line > above {
			s.add(r)
		}
	}
	s.fault = s.narrow(wanted)
	return s, nil
}

func (s *sheet) add(r record) {
	s.rows = append(s.rows, row{
		line: uint32(r.line), start: uint32(r.offset), end: uint32(r.offset + len(r.raw)),
		first: uint32(len(s.edges) - 1), count: uint32(len(r.cells)), width: uint32(r.width), afterBlank: r.afterBlank,
	})
	for _, cell := range r.cells {
		s.cells = append(s.cells, cell...)
		s.edges = append(s.edges, uint32(len(s.cells)))
	}
}

// narrow keeps the rows that are wanted, and checks that they are data.
func (s *sheet) narrow(wanted rowRange) (err error) {
	if s.rows, err = wanted.of(s.rows); err != nil || len(s.rows) == 0 {
		return err
	}
	if err := s.checkEnds(wanted); err != nil {
		return err
	}
	// Empty cells past the header are harmless if every row has them. In only some, they have been pushed there.
	padded := !slices.ContainsFunc(s.rows, func(r row) bool { return r.count != s.rows[0].count })
	open := wanted.from == "" || wanted.to == ""
	for _, r := range s.rows {
		if int(r.count) > len(s.header.cells) && (!padded || int(r.width) > s.header.width) {
			return fmt.Errorf("line %d has %d cells, but line %d has %d; quote the cells that hold %q, or give the call another separator",
				r.line, r.count, s.header.line, len(s.header.cells), s.separator)
		}
		if open && s.header.width > 1 && s.cell(r, 0) == s.header.cells[0] && slices.Equal(s.cellsOf(r), s.header.cells) {
			return fmt.Errorf(`line %d repeats the header; remove it, or if it is data, give the call the rows "%s..%s"`,
				r.line, cmp.Or(wanted.from, "0"), cmp.Or(wanted.to, "end"))
		}
	}
	return nil
}
