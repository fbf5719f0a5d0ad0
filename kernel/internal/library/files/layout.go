package files

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// sampleRows is how many rows the separator and the header are judged by.
	sampleRows = 100
	// maxCells is the limit on the cells of one line.
	maxCells = 1 << 20
)

var (
	// separatorLine is how a file tells a spreadsheet its separator.
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([\t -!#-~])"?[,;\t ]*(?:\n|$)`)
	// figure matches cells that are hardly names: numbers, amounts and dates.
	figure = regexp.MustCompile(`^[-+(\p{Sc} ]*\.?\d[^\pL]*$`)
)

// table is CSV text with its separator known.
type table struct {
	text      string
	separator rune
	// declared says that the file names its separator.
	declared bool
	sample   []record
	// split is how many sampled rows have several cells; agree is how many have the commonest such number, cells.
	split, agree, cells int
}

// newTable takes the separator that is given, or that of a sep= line, or else the one that splits the first rows most evenly.
func newTable(text, given string) (table, error) {
	if strings.HasPrefix(text, "```") {
		return table{}, errors.New("line 1 opens a Markdown code block; remove it and the line that closes it")
	}
	separators, m := ",;\t|", separatorLine.FindStringSubmatch(text)
	if m != nil {
		// The line's end stays, so that the other lines keep their numbers.
		text, separators = text[len(strings.TrimSuffix(m[0], "\n")):], m[1]
	}
	var tables []table
	for _, separator := range cmp.Or(given, separators) {
		for n, line := range lines(text) {
			if len(line) >= maxCells && strings.Count(line, string(separator)) >= maxCells {
				return table{}, fmt.Errorf("line %d passes the limit of %d cells", n, maxCells)
			}
		}
		tables = append(tables, sampled(text, separator))
	}
	slices.SortStableFunc(tables, betterFirst)
	best := tables[0]
	best.declared = m != nil
	if len(tables) > 1 && best.split > 0 && betterFirst(best, tables[1]) == 0 {
		return table{}, fmt.Errorf("line %d: the separator could be %q or %q; name it in the call, as %q",
			best.sample[0].line, best.separator, tables[1].separator, string(best.separator))
	}
	return best, nil
}

func betterFirst(a, b table) int {
	return cmp.Or(b.split-a.split, b.agree-a.agree, b.weight()-a.weight())
}

// weight settles a tie. Bars lose it, since they often join the items of a list within a cell.
func (t table) weight() int {
	if t.separator == '|' {
		return 0
	}
	return t.cells
}

func sampled(text string, separator rune) table {
	t, counts := table{text: text, separator: separator}, map[int]int{}
	for r, err := range records(text, separator) {
		if err != nil || len(t.sample) == sampleRows {
			break
		}
		t.sample = append(t.sample, r)
		if n := len(r.cells); n > 1 {
			t.split++
			if counts[n]++; counts[n] >= t.agree {
				t.agree, t.cells = counts[n], n
			}
		}
	}
	// Where few rows are split, and not the first, some cells of a single column just happen to hold this character.
	top := slices.IndexFunc(t.sample, func(r record) bool { return len(r.cells) > 1 })
	if separator != ',' && top > 0 && (t.split < 2 || 2*t.split < len(t.sample)-top) {
		t.split, t.agree, t.cells = 0, 0, 0
	}
	return t
}

// header finds the row that names the columns: the first, unless that is part of a title. It is doubtful if the first
// row could just as well be the header of one column. A table with no rows gives the zero record.
func (t table) header() (header record, doubtful bool) {
	if len(t.sample) == 0 {
		return record{}, false
	}
	first, width := t.sample[0], t.usualWidth()
	i := slices.IndexFunc(t.sample, func(r record) bool { return r.width >= width })
	if i == 0 && t.hasGroupRow() {
		return t.sample[1], false
	}
	if i <= 0 {
		return first, false
	}
	wide, lone := t.sample[i], first.width == 1
	switch {
	case lone && (wide.afterBlank || len(first.cells) > 1) && !figure.MatchString(wide.cells[0]):
		return wide, false
	case wide.hasFigure() && (!lone || figure.MatchString(wide.cells[0])):
		return first, false
	case !wide.hasFigure() && (wide.afterBlank || slices.ContainsFunc(t.sample[i+1:], record.hasFigure)):
		return wide, false
	case !lone:
		return first, false
	default:
		return wide, true
	}
}

// belowTitle finds the header of a single column whose first rows may be a title: words above the only gap, or comments.
func (t table) belowTitle() (header record, ok bool) {
	rows := t.sample
	i := slices.IndexFunc(rows, func(r record) bool { return !strings.HasPrefix(r.cells[0], "# ") })
	if i == 0 && strings.Contains(rows[0].cells[0], " ") {
		if i = 1; len(rows) > 1 && rows[1].width == 0 {
			i = 2
		} else if len(rows) > 1 && !rows[1].afterBlank {
			return record{}, false
		}
	}
	if i <= 0 || i >= len(rows)-1 || rows[i].width == 0 || rows[i].hasFigure() ||
		slices.ContainsFunc(rows[i+1:], func(r record) bool { return r.afterBlank || r.width == 0 }) {
		return record{}, false
	}
	return rows[i], true
}

// hasGroupRow reports whether the first row names groups of columns, as merged cells do, above a full row of names.
func (t table) hasGroupRow() bool {
	gaps := func(r record) (n int) {
		for _, cell := range r.cells[:r.width] {
			if cell == "" {
				n++
			}
		}
		return n
	}
	rows := t.sample
	return len(rows) > 2 && gaps(rows[0]) > 1 && gaps(rows[1]) == 0 && rows[1].width >= rows[0].width &&
		!rows[1].hasFigure() && rows[2].hasFigure()
}

// usualWidth is the greatest width that at least half of the sampled rows reach, leaving out a title at the top.
func (t table) usualWidth() int {
	var widths []int
	for _, r := range t.sample {
		if r.width > 1 || widths != nil {
			widths = append(widths, r.width)
		}
	}
	if len(widths) < 2 {
		return 0
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

func (r record) hasFigure() bool { return slices.ContainsFunc(r.cells, figure.MatchString) }
