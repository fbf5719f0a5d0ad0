package pgimport

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

// domain is what a column may hold. Copies share their slices, so these are replaced and never changed.
type domain struct {
	notNull, onlyNull bool
	// values are all that is allowed, if listed. For an ordered kind they are ticks.
	listed bool
	values []string
	// low and high bound the ticks of an ordered kind. shortest and longest bound characters, bytes or items.
	low, high, shortest, longest int64
	excluded                     []string
	patterns, antipatterns       []*regexp.Regexp
	// letterCase is lower or upper, and plain asks for text with no space at its ends.
	letterCase string
	plain      bool
	// jsonType is what jsonb_typeof must give, members are keys that an object needs, and items what an array may hold.
	jsonType       string
	members, items []string
	formula        *sqlexpr.Expr
}

func with[T any](items []T, more ...T) []T { return append(slices.Clip(items), more...) }

// list allows no values but these.
func (d *domain) list(values ...string) {
	if d.listed {
		values = slices.DeleteFunc(slices.Clone(d.values), func(v string) bool { return !slices.Contains(values, v) })
	}
	d.listed, d.values = true, values
}

// excludeTicks gives up one value of an ordered kind. A range has no holes, so it gives up one side of that value too.
func (d *domain) excludeTicks(n int64) {
	switch {
	case d.listed:
		d.excluded = with(d.excluded, strconv.FormatInt(n, 10))
	case n < d.low || n > d.high:
	case d.high-n >= n-d.low || n <= 0 && d.high > n:
		d.low = n + 1
	default:
		d.high = n - 1
	}
}

// settle drops the listed values that the rest of the domain forbids, and reports whether any value is left.
func (d *domain) settle(k kind) bool {
	if d.onlyNull {
		return !d.notNull
	}
	if d.listed {
		d.values = slices.DeleteFunc(slices.Clone(d.values), func(v string) bool { return !d.allows(k, v) })
		return len(d.values) > 0
	}
	return d.low <= d.high && d.shortest <= d.longest
}

func (d *domain) allows(k kind, value string) bool {
	if k.ordered() {
		n := ticksIn(value)
		return n >= d.low && n <= d.high && !slices.Contains(d.excluded, value)
	}
	length := int64(utf8.RuneCountInString(value))
	matches := func(p *regexp.Regexp) bool { return p.MatchString(value) }
	return length >= d.shortest && length <= d.longest && inCase(d.letterCase, value) == value &&
		!slices.ContainsFunc(d.excluded, func(v string) bool { return v == value || k.class == text && strings.EqualFold(v, value) }) &&
		!slices.ContainsFunc(d.antipatterns, matches) && !slices.ContainsFunc(d.patterns, func(p *regexp.Regexp) bool { return !matches(p) })
}

func ticksIn(value string) int64 {
	n, _ := strconv.ParseInt(value, 10, 64) // The values of an ordered kind are written by FormatInt.
	return n
}

func inCase(letterCase, s string) string {
	switch letterCase {
	case "lower":
		return strings.ToLower(s)
	case "upper":
		return strings.ToUpper(s)
	}
	return s
}

// narrow keeps only the values that both domains allow, and leaves nulls as they are.
func (d *domain) narrow(k kind, o domain) bool {
	if o.listed {
		d.list(o.values...)
	}
	d.low, d.high = max(d.low, o.low), min(d.high, o.high)
	d.shortest, d.longest = max(d.shortest, o.shortest), min(d.longest, o.longest)
	d.excluded, d.antipatterns = with(d.excluded, o.excluded...), with(d.antipatterns, o.antipatterns...)
	for _, p := range o.patterns {
		if !slices.ContainsFunc(d.patterns, func(q *regexp.Regexp) bool { return p.String() == q.String() }) {
			d.patterns = with(d.patterns, p)
		}
	}
	if d.plain = d.plain || o.plain; d.letterCase == "" {
		d.letterCase = o.letterCase
	}
	return (o.letterCase == "" || o.letterCase == d.letterCase) && d.settle(k)
}

// widen takes in the values of another domain, if one list or one range can hold both.
func (d *domain) widen(k kind, o domain) bool {
	switch {
	case o.onlyNull:
	case d.onlyNull:
		return false
	case d.listed && o.listed:
		values := with(d.values, slices.DeleteFunc(slices.Clone(o.values), func(v string) bool { return slices.Contains(d.values, v) })...)
		notNull := d.notNull
		*d = k.whole
		d.listed, d.values, d.notNull = true, values, notNull
	case k.ordered() && !d.listed && !o.listed && o.low <= d.high+1 && d.low <= o.high+1:
		d.low, d.high = min(d.low, o.low), max(d.high, o.high)
	default:
		return false
	}
	d.notNull = d.notNull && o.notNull
	return true
}

// loss weighs how much of a column's variety the domain gives up.
func (d *domain) loss(c *column) int {
	loss := 0
	if d.low != c.whole.low || d.high != c.whole.high || len(d.excluded)+len(d.patterns) > 0 {
		loss = 2
	}
	switch {
	case d.onlyNull:
		return 6
	case d.listed && c.foreign && !c.whole.listed: // The list would hold for the table that is referred to.
		loss = 40
	case d.listed && len(d.values) == 1 && c.keyed:
		loss = 20
	case d.listed && len(d.values) == 1:
		loss = 5
	case d.listed && len(d.values) != len(c.whole.values):
		loss = 2
	}
	if d.notNull {
		loss++
	}
	return loss
}
