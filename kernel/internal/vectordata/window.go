package vectordata

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
)

// toEnd is the end of an interval that gives none.
const toEnd = math.MaxUint64

// interval is the rows from start, up to but without end.
type interval struct{ start, end uint64 }

// parseWindow reads intervals such as "0..1K, [2K..3K)". A lone number is the first so many rows.
func parseWindow(text string) (window []interval, err error) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		from, to, ranged := strings.Cut(strings.Trim(part, "[]() "), "..")
		if !ranged {
			from, to = "", from
		}
		rows, ok := interval{0, toEnd}, ranged || to != ""
		if from != "" {
			if rows.start, ok = parseCount(from); strings.HasPrefix(part, "(") {
				rows.start++
			}
		}
		if ok && to != "" {
			if rows.end, ok = parseCount(to); ranged && strings.HasSuffix(part, "]") {
				rows.end++
			}
		}
		if !ok || rows.start >= rows.end {
			return nil, fmt.Errorf("the window %.40q must be rows such as 0..1000 or 1M..2M, and not empty", part)
		}
		window = append(window, rows)
	}
	return window, nil
}

var countTerm = regexp.MustCompile(`^(\d+)(?:([kmgt])(i?)b?|(b))?`)

// parseCount reads a number such as 1_000, 10k, 4Mi or 1g24m. It is below 2^63.
func parseCount(text string) (count uint64, ok bool) {
	rest := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
	for ok = rest != ""; ok && rest != ""; {
		term := countTerm.FindStringSubmatch(rest)
		if term == nil {
			return 0, false
		}
		unit, step := uint64(1), uint64(1000)
		if term[3] != "" {
			step = 1024
		}
		for range map[string]int{"k": 1, "m": 2, "g": 3, "b": 3, "t": 4}[term[2]+term[4]] {
			unit *= step
		}
		n, err := strconv.ParseUint(term[1], 10, 63)
		high, low := bits.Mul64(n, unit)
		ok = err == nil && high == 0 && low <= math.MaxInt64-count
		count, rest = count+low, rest[len(term[0]):]
	}
	return count, ok
}
