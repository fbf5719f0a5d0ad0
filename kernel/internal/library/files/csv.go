package files

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
)

func csvRow(c *call) (fn.Body, error) {
	s, err := loadSheet(c, "")
	if err != nil {
		return fn.Body{}, err
	}
	return pick(len(s.rows), func(i int) string { return s.raw(s.rows[i]) })
}

func csvRowCount(c *call) (fn.Body, error) {
	s, err := loadSheet(c, "")
	if err != nil {
		return fn.Body{}, err
	}
	return countOf(len(s.rows)), nil
}

func csvField(c *call) (fn.Body, error) {
	s, err := loadSheet(c, c.Str(1))
	if err != nil {
		return fn.Body{}, err
	}
	if s.header.cells == nil {
		return fn.Body{}, errNoRows
	}
	column, err := s.header.position(c.Str(1))
	if err != nil {
		return fn.Body{}, fmt.Errorf("line %d: %w", s.header.line, err)
	}
	return pick(len(s.rows), func(i int) string { return s.cell(s.rows[i], column) })
}

// loadSheet reads a file by the call's last two constants. Where its first line could be a header or a title, only a
// call that names a column of one of the two readings gets rows, so no call gets rows that it did not mean.
func loadSheet(c *call, column string) (*sheet, error) {
	separator, rows := c.Str(len(c.Consts)-2), c.Str(len(c.Consts)-1)
	if r, size := utf8.DecodeRuneInString(separator); separator != "" &&
		(size < len(separator) || r == utf8.RuneError || strings.ContainsRune("\"\r\n\x00", r)) {
		return nil, fmt.Errorf(`the separator is one character, such as ";" or "\t", or "" to detect it; not %q`, separator)
	}
	wanted, err := parseRowRange(rows)
	if err != nil {
		return nil, err
	}
	read := func(separator string, wanted rowRange) (*sheet, error) {
		return load(c, fmt.Sprintf("csv %q %v", separator, wanted), func(text string) (*sheet, error) {
			return parseSheet(text, separator, wanted)
		})
	}
	s, err := read(separator, wanted)
	if err == nil && s.title != nil {
		const doubt = "line %d could be the header, or a title above the header in line %d; "
		switch above, single := len(s.title.columns(column)) > 0, len(s.header.cells) == 1; {
		case !above && len(s.header.columns(column)) > 0:
		case above && single:
			s, err = read(separator, rowRange{from: "0", to: wanted.to})
		case above && separator == "" && s.separator != ',':
			s, err = read(",", wanted)
		case single:
			err = fmt.Errorf(doubt+`remove a title, or else give the call the rows "0.."`, s.title.line, s.header.line)
		default:
			err = fmt.Errorf(doubt+"put a blank line below a title, or else quote the cells that hold %q or give the call another separator",
				s.title.line, s.header.line, s.separator)
		}
	}
	if err != nil {
		return nil, err
	}
	return s, s.fault
}

// columns gives the cells that are exactly name, or else those that differ from it only in case and spacing.
func (r record) columns(name string) []int {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	var exact, near []int
	squeezed := squeeze(name)
	for i, cell := range r.cells {
		switch {
		case cell == "":
		case cell == name:
			exact = append(exact, i)
		case name != "" && strings.EqualFold(squeeze(cell), squeezed):
			near = append(near, i)
		}
	}
	if exact != nil {
		return exact
	}
	return near
}

// position finds a column of a header by name, or else by number.
func (r record) position(column string) (int, error) {
	found := r.columns(column)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, fmt.Errorf(`the column '%s' could be '%s' or '%s'; give its position, "%d" or "%d"`,
			column, r.cells[found[0]], r.cells[found[1]], found[0], found[1])
	}
	switch i, err := strconv.Atoi(column); {
	case err == nil && i >= 0 && i < len(r.cells):
		return i, nil
	case err == nil || r.width == 0:
		return 0, fmt.Errorf(`no column '%s': the positions are "0" to "%d"`, column, len(r.cells)-1)
	case len(r.cells) == 1 && len(r.cells[0]) > len(column)+1 && strings.Contains(r.cells[0], column):
		return 0, fmt.Errorf("no column '%s' in the header %s; if that is several columns, give the call their separator",
			column, choices("", r.cells))
	default:
		return 0, fmt.Errorf("no column '%s' in the header %s", column, choices(column, r.cells))
	}
}

// choices lists the names that a call could have given, and suggests the nearest to the one that it gave.
func choices(given string, names []string) string {
	const longest = 400
	list := strings.Join(names, "', '")
	if len(list) > longest {
		list = strings.ToValidUTF8(list[:longest], "") + "..."
	}
	if hint := diag.Suggest(given, names); hint != "" && given != "" {
		return "'" + list + "'; " + hint
	}
	return "'" + list + "'"
}
