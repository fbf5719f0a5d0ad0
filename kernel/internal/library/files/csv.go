package files

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
)

func csvRows(_ *fn.Call, text string, add func(string)) error {
	t, header, err := readCSV(text, "")
	if err != nil {
		return err
	}
	return t.below(header, func(r record) { add(r.raw) })
}

func csvFields(c *fn.Call, text string, add func(string)) error {
	t, header, err := readCSV(text, c.Str(1))
	if err != nil {
		return err
	}
	var i int
	if header.cells != nil {
		if i, err = header.position(c.Str(1)); err != nil {
			return fmt.Errorf("line %d: %w", header.line, err)
		}
	}
	return t.below(header, func(r record) {
		if i < len(r.cells) {
			add(strings.Clone(r.cells[i])) // The cell alone would keep its whole row alive.
		} else {
			add("")
		}
	})
}

func readCSV(text, column string) (t table, header record, err error) {
	if t, err = newTable(text); err == nil {
		header, err = t.header(column)
	}
	if len(header.cells) == 1 && t.separator != ',' {
		// One name means one column, so the semicolons or tabs below it are text.
		t.separator = ','
	}
	return t, header, err
}

// below visits the data rows.
func (t table) below(header record, visit func(record)) error {
	for r, err := range records(t.text, t.separator) {
		if err != nil {
			return err
		}
		if r.line > header.line {
			visit(r)
		}
	}
	return nil
}

// columns gives the first cell that is exactly name, or else all that differ from it only in case and spacing.
func (r record) columns(name string) (found []int) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for i, cell := range r.cells {
		switch {
		case cell == "":
		case cell == name:
			return []int{i}
		case strings.EqualFold(squeeze(cell), squeeze(name)):
			found = append(found, i)
		}
	}
	return found
}

// position finds a column of a header by name, or else by number.
func (r record) position(column string) (int, error) {
	found := r.columns(column)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, fmt.Errorf("the column '%s' could be '%s' or '%s'; spell it exactly, or give its position",
			column, r.cells[found[0]], r.cells[found[1]])
	}
	if i, err := strconv.Atoi(column); err == nil && i >= 0 {
		return i, nil
	}
	const longest = 400
	names := strings.Join(r.cells, "', '")
	if len(names) > longest {
		names = strings.ToValidUTF8(names[:longest], "") + "..."
	}
	hint := diag.Suggest(column, r.cells)
	if hint != "" {
		hint = "; " + hint
	}
	return 0, fmt.Errorf("no column '%s' in the header '%s'%s", column, names, hint)
}
