package files

import (
	"fmt"
	"regexp"
	"strconv"
)

var rowRangeForm = regexp.MustCompile(`^(\d{0,9})\.\.(|end|\d{1,9}|-[1-9]\d{0,8})$`)

// rowRange says which of the rows below the header are data. An end that is left empty is checked for rows that are not.
type rowRange struct {
	from, to string
	// headless says that the file has no header.
	headless bool
}

func parseRowRange(text string) (rowRange, error) {
	switch m := rowRangeForm.FindStringSubmatch(text); {
	case m != nil:
		return rowRange{from: m[1], to: m[2]}, nil
	case text == "":
		return rowRange{}, nil
	case text == "all":
		return rowRange{from: "0", to: "end", headless: true}, nil
	default:
		return rowRange{}, fmt.Errorf(`the rows are a range below the header, such as "1..", "..-1" or "0..end", `+
			`or "all" for a file with no header; not %q`, text)
	}
}

func (r rowRange) of(rows []row) ([]row, error) {
	from, _ := strconv.Atoi(r.from) // An empty one is 0.
	to, err := strconv.Atoi(r.to)
	if err != nil || to < 0 {
		to += len(rows)
	}
	if from > to || to > len(rows) {
		return nil, fmt.Errorf(`the rows "%s..%s" are not among the %d below the header`, r.from, r.to, len(rows))
	}
	return rows[from:to], nil
}
