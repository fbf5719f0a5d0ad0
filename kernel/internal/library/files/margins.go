package files

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The tests in this file find the rows at the top and bottom of a sheet that are there for people to read. A false alarm
// refuses a good file, so each test asks for more than one sign.

var (
	unit = regexp.MustCompile(`^(?:[(\[]\D.*[)\]]|(?:in )?(?:[%‰\p{Sc}]|°[CF]?|[kmcµμn]?(?:g|m|s|l|L|W|Wh|V|A|J|N|Pa|Hz|mol)|hPa|[KMGTk]i?B|[MG](?:W|Wh|Hz)|` +
		`(?i:lbs?|oz|ft|mi|mph|rpm|ppm|psi|bar|kcal|pcs|units?|percent|count|sec|seconds|min|minutes|h|hours|days|years|` +
		`usd|eur|gbp|chf|jpy|cad|aud|cny|inr))[23²³]?(?:/\pL+[23²³]?)?)$`)
	missing    = regexp.MustCompile(`^(?i:|[-–—?.]+|#?n/?a|n\.a\.|nan|null|\\n|nil|none|unknown|missing|tbd)$`)
	ruledLine  = regexp.MustCompile(`^[-=:+|,;\s]*(?:---|===)[-=:+|,;\s]*$`)
	totalLabel = regexp.MustCompile(`^(?i:(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe)?|totale|totaal|suma|somme|итого|合計|合计)(?:\s*\(.*\))?\s*:?$`)
	groupLabel = regexp.MustCompile(`^(?i:(sub[- ]?total\b.*|.* sub[- ]?total)|total\b.*|.* total):?$`)
	statistic  = regexp.MustCompile(`^(?i:average|avg|mean|median|count|min|minimum|max|maximum|std\.? ?dev)\.?:?$`)
	// measured matches an amount with a currency code before it, or a unit after it.
	measured    = regexp.MustCompile(`^(?:[A-Z]{3} ?|\pL{1,2}\p{Sc} ?)?([^\pL]+?)(?: ?\pL{1,6}\.?)?$`)
	plainNumber = regexp.MustCompile(`^-?\d+(?:[.,]\d+)?$`)
	year        = regexp.MustCompile(`^(?:19|20)\d\d$`)
)

// checkEnds refuses the rows that are hardly data, at each end that the call leaves open.
func (s *sheet) checkEnds(wanted rowRange) error {
	if wanted.from == "" && s.lacksHeader() {
		return fmt.Errorf(`line %d looks like data, not a header; give the call the rows "all", or "0..%s" if it is the header`,
			s.header.line, wanted.to)
	}
	if line := s.findSubtotal(); line > 0 && wanted.to == "" {
		return fmt.Errorf(`line %d looks like a subtotal, not data; take such rows out, or keep them by ending the call with %q, "%s..end"`,
			line, string(s.separator), cmp.Or(wanted.from, "0"))
	}
	var found []string
	rows, without, with := s.rows, wanted, wanted
	if wanted.from == "" {
		if what := s.describeFirst(); what != "" {
			found = append(found, fmt.Sprintf("line %d looks like %s", rows[0].line, what))
			rows, without.from, with.from = rows[1:], "1", "0"
		}
	}
	if wanted.to == "" {
		if at, what := s.findFooter(rows); what != "" {
			found = append(found, fmt.Sprintf("line %d looks like %s", rows[at].line, what))
			without.to, with.to = strconv.Itoa(at-len(rows)), "end"
		}
	}
	if found == nil {
		return nil
	}
	return fmt.Errorf(`%s, not data; say which rows are data by ending the call with %q, "%s..%s" (or "%s..%s" to keep them all)`,
		strings.Join(found, ", and "), string(s.separator), without.from, without.to, with.from, with.to)
}

// lacksHeader reports whether the first column is numbers from the very top. Years, and 0, 1, 2 and so on, can be names.
func (s *sheet) lacksHeader() bool {
	names, counts, years := s.header.cells[:s.header.width], true, s.header.width > 1
	for i, name := range names {
		counts, years = counts && name == strconv.Itoa(i), years && year.MatchString(name)
	}
	return !counts && !years && plainNumber.MatchString(names[0]) && s.holdsFigures(s.rows, 0)
}

// holdsFigures reports whether the first rows have figures in a column, and nothing else but gaps.
func (s *sheet) holdsFigures(rows []row, column int) (figures bool) {
	for _, r := range rows[:min(len(rows), sampleRows)] {
		if cell := s.cell(r, column); figure.MatchString(cell) {
			figures = true
		} else if !missing.MatchString(cell) {
			return false
		}
	}
	return figures
}

func (s *sheet) describeFirst() string {
	switch first, rest := s.rows[0], s.rows[1:]; {
	case len(s.header.cells) > 1 && ruledLine.MatchString(s.raw(first)):
		return "a ruled line"
	case s.isUnits(first, rest):
		return "a row of units"
	case totalLabel.MatchString(s.cell(first, 0)) && len(rest) > 1 && s.sums(first, rest):
		return "a total"
	default:
		return ""
	}
}

// isUnits reports whether a row without figures has units above columns of figures. Where the units are not plain to
// see, as "m" and "boxes" are not, the row must also lack the label that the next one has.
func (s *sheet) isUnits(r row, below []row) bool {
	cells := s.cellsOf(r)
	if len(below) == 0 || slices.ContainsFunc(cells, figure.MatchString) {
		return false
	}
	var units, words, labels, gaps int
	for i, cell := range cells {
		switch figures, gap := s.holdsFigures(below, i), missing.MatchString(cell); {
		case figures && unit.MatchString(cell):
			if units++; len(cell) > 1 || cell == "%" || cell == "$" {
				return true
			}
		case figures && !gap:
			words++
		case !gap:
			labels++
		case !missing.MatchString(s.cell(below[0], i)) && (i == 0 || !figures):
			gaps++
		}
	}
	return labels == 0 && (units > 1 || units+words > 0 && gaps > 0)
}

// findFooter gives the place of the first row of a footer, and what that looks like.
func (s *sheet) findFooter(rows []row) (at int, what string) {
	at = len(rows)
	for at > 0 && rows[at-1].width == 1 {
		at--
	}
	short := func(r row) bool { return int(r.count) < s.header.width }
	switch last := len(rows) - 1; {
	case at > 1 && at <= last && (rows[at].afterBlank || short(rows[at]) && strings.Contains(s.cell(rows[at], 0), " ")) &&
		!slices.ContainsFunc(rows[:at], func(r row) bool { return r.width == 1 || short(r) }):
		what = "a note"
	case last > 1 && short(rows[last]) && int(rows[last].end) == len(s.text) && !slices.ContainsFunc(rows[:last], short):
		at, what = last, "a row that was cut off"
	default:
		at = len(rows)
	}
	end := s.beforeStatistics(rows[:at])
	if end > 1 {
		if data := s.beforeStatistics(rows[:end-1]); s.isTotal(rows[end-1], rows[:data]) {
			return data, "a total"
		}
	}
	return at, what
}

// beforeStatistics counts the rows above any last ones with labels such as Average and Count.
func (s *sheet) beforeStatistics(rows []row) int {
	n := len(rows)
	for n > 1 && statistic.MatchString(s.label(rows[n-1])) {
		n--
	}
	return n
}

// label is the first cell of a row that is not empty.
func (s *sheet) label(r row) string { return cmp.Or(s.cellsOf(r)...) }

// findSubtotal gives the line of a row, above the last, that sums the group above it, or 0. Unless it is called a
// subtotal, a second group must have a total too.
func (s *sheet) findSubtotal() (line int) {
	from := 0
	for i, r := range s.rows {
		if raw := s.raw(r); !strings.Contains(raw, "otal") && !strings.Contains(raw, "OTAL") { // It spares most rows the match.
			continue
		}
		label := groupLabel.FindStringSubmatch(s.label(r))
		if label == nil {
			continue
		}
		if group := s.rows[from:i]; len(group) > 0 && s.sums(r, group) {
			if line > 0 || label[1] != "" && i < len(s.rows)-1 {
				return cmp.Or(line, int(r.line))
			}
			if len(group) > 1 {
				line = int(r.line)
			}
		}
		from = i + 1
	}
	return 0
}

// isTotal reports whether a row sums the others, and is called a total or alone has no label.
func (s *sheet) isTotal(r row, others []row) bool {
	if slices.ContainsFunc(s.cellsOf(r), totalLabel.MatchString) {
		return s.sums(r, others)
	}
	labelled := func(r row) bool { return s.cell(r, 0) != "" }
	return len(others) > 2 && !labelled(r) && !slices.ContainsFunc(others, func(r row) bool { return !labelled(r) }) &&
		!slices.ContainsFunc(s.cellsOf(r), func(cell string) bool { return cell != "" && !figure.MatchString(cell) }) && s.sums(r, others)
}

// sums reports whether some cell of a row is the sum of its column, with either decimal mark, or a formula for it.
func (s *sheet) sums(r row, others []row) bool {
	for column, cell := range s.cellsOf(r) {
		if strings.HasPrefix(strings.ToUpper(cell), "=SUM(") {
			return true
		}
		for _, mark := range ".," {
			total, slack := amount(cell, mark)
			if total == 0 && !strings.Contains(cell, "0") {
				continue
			}
			sum, size := 0.0, 0.0
			for _, other := range others {
				x, rounding := amount(s.cell(other, column), mark)
				sum, size, slack = sum+x, size+math.Abs(x), slack+rounding
			}
			if size > 0 && math.Abs(sum-total) <= min(slack, math.Abs(total)/100)+math.Abs(total)/1e9+size/1e13 {
				return true
			}
		}
	}
	return false
}

// amount reads a figure as a spreadsheet shows it, and gives how far rounding may have moved it. Other text is 0.
func amount(cell string, decimalMark rune) (x, rounding float64) {
	m := measured.FindStringSubmatch(strings.ReplaceAll(cell, "−", "-"))
	if m == nil || !figure.MatchString(m[1]) {
		return 0, 0
	}
	if cell = m[1]; strings.HasSuffix(cell, "-") {
		cell = "-" + strings.TrimSuffix(cell, "-")
	}
	digits := strings.Map(func(r rune) rune {
		switch {
		case r == decimalMark:
			return '.'
		case r == '(':
			return '-'
		case r == '-' || r >= '0' && r <= '9':
			return r
		default:
			return -1
		}
	}, cell)
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return 0, 0
	}
	if _, decimals, ok := strings.Cut(digits, "."); ok {
		rounding = 1 / (2 * math.Pow10(len(decimals)))
	}
	return x, rounding
}
