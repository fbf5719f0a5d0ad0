package bulk

import (
	"regexp"

	"github.com/pdrun/pdrun/fiber/driver/tableload"
)

// checkIntervalFields is for a type such as "interval year", from which the server drops all that is finer than its last
// field. It passes only the spellings that plainly have nothing finer, and is nil for a type that goes down to seconds.
func (c *column) checkIntervalFields(modifier int) tableload.Check {
	const (
		years   = `y|yrs?|years?|decades?`
		months  = years + `|mons?|months?`
		days    = months + `|w|weeks?|d|days?`
		hours   = days + `|h|hrs?|hours?`
		minutes = hours + `|m|mins?|minutes?`
		// The modifier has a bit for each field, above the 16 that hold the precision.
		secondsBit, low = 12, 16
	)
	has := func(bit int) bool { return modifier>>(low+bit)&1 != 0 }
	if has(secondsBit) {
		return nil
	}
	for _, last := range []struct {
		bit         int
		units, form string
	}{
		{11, minutes, `\d+:\d+(:0+)?|P(\d+[YMWD])*(T(\d+[HM])+)?`},
		{10, hours, `\d+:0+(:0+)?|P(\d+[YMWD])*(T\d+H)?`},
		{3, days, `0+:0+(:0+)?|P(\d+[YMWD])+`},
		{1, months, `\d+-\d+|P(\d+[YM])+`},
		{2, years, `\d+-0+|P\d+Y`},
	} {
		if has(last.bit) {
			whole := regexp.MustCompile(`(?i)^[@ ]*([+-]?(\d+ *(` + last.units + `)?|0+ *[a-z]+|` + last.form + `)( +|$))+(ago)?$`)
			return c.Refuse("at risk of being cut", func(text []byte) bool { return !whole.Match(text) })
		}
	}
	return nil
}
