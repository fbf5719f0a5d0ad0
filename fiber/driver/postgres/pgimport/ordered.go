package pgimport

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// window is the part of an ordered column's domain that is used.
type window struct {
	// Values are drawn from first to last, and counted in strides from start to top.
	first, last, start, top, stride int64
	// after are the columns from the greatest of which this one is computed, by adding from gap to gap+spread ticks. If it
	// is tight, it adds gap alone.
	after       []*column
	gap, spread int64
	tight       bool
	placed      bool
}

// usualRanges are in ones, by the words of a column's name.
var usualRanges = []struct {
	words     *regexp.Regexp
	low, high int64
}{
	{endsWith("lat|latitude"), -90, 90},
	{endsWith("lon|lng|longitude"), -180, 180},
	{endsWith("age"), 18, 90},
	{endsWith("year"), 1990, 2025},
	{endsWith("month"), 1, 12},
	{endsWith("day"), 1, 28},
	{endsWith("hour"), 0, 23},
	{endsWith("rating|stars|priority|level|status|state|type|kind|version"), 1, 5},
	{endsWith("percent|percentage|pct|score"), 0, 100},
	{endsWith("rate|ratio|discount|probability"), 0, 1},
	{endsWith("quantity|qty|position|attempts|retries|rank|tax|fee"), 1, 20},
	{endsWith("count|stock"), 0, 100},
	{endsWith("port"), 1024, 65535},
	{endsWith("salary|cents|size|bytes|milliseconds|ms"), 1000, 200_000},
}

var (
	bornWords = regexp.MustCompile(`birth|born|(^|_)dob$`)
	// pairedWords turns the name of a later time into that of the earlier.
	pairedWords = strings.NewReplacer("ended", "started", "finished", "started", "ends", "starts", "end", "start", "until", "from", "_to", "_from")
)

// usual gives the ticks that suit the column's name.
func (c *column) usual() (low, high int64) {
	low, high = 1, 1000
	switch {
	case c.instant() && bornWords.MatchString(c.words):
		low, high = -7305*day, 12784*day // 1950 to 2005
	case c.instant():
		low, high = 18262*day, 20089*day // 2020 to 2025
	case c.class == clock:
		low, high = 6*3600, 18*3600
	case c.class == interval:
		low, high = max(60, c.unit.seconds), max(2*3600, 30*c.unit.seconds)
	}
	for _, r := range usualRanges {
		if c.numeric() && r.words.MatchString(c.words) && (r.high > 1 || c.scale > 0) {
			low, high = r.low, r.high
			break
		}
	}
	low, _ = c.ticks(big.NewRat(low, 1))
	high, _ = c.ticks(big.NewRat(high, 1))
	return low, high
}

// ceiling is the most that a column may hold and leave room for the columns after it.
func (c *column) ceiling() int64 {
	d := c.domain()
	high := d.high
	if d.listed {
		high = min(high, slices.Max(d.ticks()))
	}
	for _, o := range c.table.orders {
		if o.first == c && o.op != "=" {
			theirs, _ := c.ticks(o.second.value(o.second.ceiling()))
			if low, _ := c.usual(); max(low, d.low) < theirs {
				theirs -= (theirs - max(low, d.low) + 1) / 2
			} else if o.op != "<=" {
				theirs--
			}
			high = min(high, theirs)
		}
	}
	return high
}

func (d *domain) ticks() []int64 {
	ticks := make([]int64, len(d.values))
	for i, v := range d.values {
		ticks[i] = ticksIn(v)
	}
	return ticks
}

// earlier gives the time in the same row that, by its name, comes before this one.
func (c *column) earlier() *column {
	for _, name := range []string{pairedWords.Replace(c.words), "created_at", "created", "inserted_at"} {
		for _, o := range c.table.columns {
			if o.words == name && o.index != c.index && o.class == c.class && c.instant() && o.origin() == o && !o.Generated &&
				o.domain().notNull && !c.keyed && !bornWords.MatchString(c.words) && !strings.Contains(c.words, "creat") && !strings.Contains(c.words, "insert") &&
				!slices.ContainsFunc(c.table.orders, func(o order) bool { return o.first == c || o.second == c }) {
				return o
			}
		}
	}
	return nil
}

// place chooses the column's window, above those of the columns that come before it. It fails if there is no room.
func (c *column) place() bool {
	d := c.domain()
	if c.placed {
		return c.first <= c.last
	}
	c.placed, c.stride = true, 1
	if c.class == timestamp {
		c.stride = 60
	}
	for _, k := range c.table.keys {
		if slices.Contains(k.daily, c) && c.class == timestamp {
			c.stride = day
		} else if slices.ContainsFunc(k.spans, func(span [2]*column) bool { return span[0] == c }) {
			c.stride = max(c.stride, 2)
		}
	}
	var before []*column
	low, high := d.low, c.ceiling()
	for _, o := range c.table.orders {
		if o.second == c && o.op != "=" {
			if !o.first.place() {
				return false
			}
			_, theirs := c.ticks(o.first.value(o.first.top))
			if before = append(before, o.first); o.op != "<=" {
				c.gap = 1
			}
			low = max(low, theirs+c.gap)
		}
	}
	if o := c.earlier(); o != nil && o.place() && !slices.Contains(o.after, c) {
		before = append(before, o)
	}
	if !d.listed && c.follow(before, high) {
		return true
	}
	if d.listed {
		if d.low, d.high = low, high; !d.settle(c.kind) {
			return false
		}
		c.first, c.last = slices.Min(d.ticks()), slices.Max(d.ticks())
		c.top = c.last
		return true
	}
	from, to := c.usual()
	switch {
	case low > to || low > from && high <= low+10*(to-from):
		from, to = low, low+10*(to-from)
	case high < from:
		from, to = high-(to-from), high
	}
	c.first, c.last = max(from, low), min(to, high)
	c.start, c.top = c.first, c.last
	if c.class == integer && (c.common || c.keyed) && high >= 1 {
		c.start = max(low, min(1, c.first))
	} else if c.class == integer && c.keyed && c.Sequence != "" {
		c.start = max(low, high-plenty/2) // A sequence that descends from -1 has room below the keys, too.
	}
	if c.keyed || c.common || c.rising || c.Sequence != "" || c.leadsToKey() {
		c.top = high
	}
	return c.first <= c.last
}

func (c *column) leadsToKey() bool {
	return slices.ContainsFunc(c.table.orders, func(o order) bool { return o.first == c && (o.second.keyed || o.second.leadsToKey()) })
}

// follow computes the column from those before it, if they are of its kind and the result stays in its domain.
func (c *column) follow(before []*column, high int64) bool {
	w := c.window
	from, to := c.usual()
	if w.spread = (to - from) / 10; c.instant() {
		w.spread, _ = c.ticks(big.NewRat(30*day, 1))
	}
	w.first, w.last, w.top = -boundless, -boundless, -boundless
	for _, o := range before {
		if o.class != c.class || o.scale != c.scale || c.class > timestamp || c.class == float || len(before) > 1 && (o.first < 0 && c.numeric() || c.keyed) {
			return false
		}
		w.first, w.last, w.top = max(w.first, min(o.first, o.start)+w.gap), max(w.last, o.last+w.gap+w.spread), max(w.top, o.top+w.gap+w.spread)
	}
	if w.start, w.after = w.first, before; len(before) == 0 || w.first < c.domain().low || w.top > high {
		return false
	}
	for _, o := range before {
		o.domain().notNull = true
		c.tight = c.tight || slices.ContainsFunc(c.table.keys, func(k key) bool { return slices.Contains(k.spans, [2]*column{o, c}) })
	}
	w.tight = c.tight
	c.window = w
	return true
}

func (c *column) orderedGenerator() generator {
	if d := c.domain(); d.formula != nil {
		return generator{drawn: c.convert(c.table.arithmetic(d.formula))}
	}
	return generator{
		drawn: c.offset(c.first, fmt.Sprintf("%s %% %d", draw(c.wire), c.last-c.first+1)),
		size:  (c.top-c.start)/c.stride + 1,
		at: func(position string) string {
			if c.stride > 1 {
				position = fmt.Sprintf("%s * %d", position, c.stride)
			}
			return c.offset(c.start, position)
		},
	}
}

func (k kind) convert(number string) string {
	switch k.class {
	case decimal:
		return fmt.Sprintf("%s as decimal(%d,%d)", number, max(k.precision, k.scale), k.scale)
	case integer:
		return "round_to_i64(" + number + ")"
	}
	return number
}

// offset gives the value that lies so many ticks, which Polydat computes, above a base.
func (k kind) offset(base int64, ticks string) string {
	sum := ticks
	if base > 0 {
		sum = fmt.Sprintf("%s + %d", ticks, base)
	} else if base < 0 {
		sum = fmt.Sprintf("to_i64(%s) - %d", ticks, -base)
	}
	switch k.class {
	case decimal, float:
		if sum = fmt.Sprintf("(%s) / 1%s.0", sum, strings.Repeat("0", k.scale)); k.class == float {
			return sum
		}
		return k.convert("(" + sum + ")")
	case date:
		return fmt.Sprintf("(%q as date) + %s", k.spell(base), ticks)
	case timestamp:
		return fmt.Sprintf("(%q as timestamp) + %s * 1000", k.spell(base), ticks)
	case clock:
		return fmt.Sprintf(`format_time(((%s) * 1000) as timestamp, "%%H:%%M:%%S")`, sum)
	case interval:
		return fmt.Sprintf(`str_concat(%s, " %s")`, sum, k.unit.name)
	}
	return sum
}

// followerCode computes a column from those before it.
func (c *column) followerCode() string {
	var wires []string
	for _, o := range c.after {
		wires = append(wires, o.wire)
	}
	base, ticks := wires[0], strconv.FormatInt(c.gap, 10)
	if len(wires) > 1 {
		base = "max(" + strings.Join(wires, ", ") + ")"
	}
	if !c.tight {
		if ticks = fmt.Sprintf("%s %% %d", draw(c.wire), c.spread+1); c.gap > 0 {
			ticks = "(" + ticks + " + 1)"
		}
	}
	switch c.class {
	case timestamp:
		ticks += " * 1000"
	case decimal:
		return c.convert(fmt.Sprintf("(%s + %s * %s)", base, ticks, c.spell(1)))
	}
	return base + " + " + ticks
}
