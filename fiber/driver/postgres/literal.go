package postgres

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A constant such as DATE '2024-01-01' takes no parameter, so one that holds a wire is rewritten as a cast.
var (
	// typeName finds the type before such a constant: one of the manual's "Data Types" or of a common extension, or any
	// that has a schema. Another word may be a keyword, as 'path' is.
	typeName = regexp.MustCompile(`(?i)\b(?:time(?:stamp)?\s*(?:\(\s*\d+\s*\)\s*)?\bwith(?:out)?\s+time\s+zone|(?:\w+\.\w+|` +
		`interval|date|time(?:stamp)?(?:tz)?|(?:small|big)?int|int[248]|integer|numeric|dec(?:imal)?|real|double\s+precision|float[48]?|` +
		`money|bool(?:ean)?|text|(?:national\s+)?(?:n?char|character)(?:\s+varying)?|varchar|bpchar|name|bytea|bit(?:\s+varying)?|varbit|` +
		`uuid|xml|json(?:b|path)?|inet|cidr|macaddr8?|point|line|lseg|box|polygon|circle|tsvector|tsquery|pg_lsn|oid|` +
		`reg(?:class|type|proc|procedure|config|namespace|role)|(?:int[48]|num|ts|tstz|date)(?:multi)?range|` +
		`vector|halfvec|hstore|ltree|citext|geometry|geography)(?:\s*\([\d\s,]+\))?)\s*$`)
	// intervalFields finds what may follow an interval's text, as in '1:30' HOUR TO MINUTE.
	intervalFields = regexp.MustCompile(`(?i)^\s*(year|month|day|hour|minute|second)\b(?:\s+to\s+(month|hour|minute|second)\b)?(?:\s*\(\s*(\d)\s*\))?`)
)

// castOf is the Cast of the [syntax].
func castOf(typ, rest string) (before, after string, taken int) {
	switch strings.Join(strings.Fields(strings.ToLower(typ)), " ") {
	case "interval":
		// A cast would read '3' as seconds, and only then cut it down to the fields. The type's input function is told them first.
		if m := intervalFields.FindStringSubmatch(rest); m != nil {
			return "interval_in(textout(", fmt.Sprintf("), 0, %d)", intervalModifier(m[1], m[2], m[3])), len(m[0])
		}
	case "char", "character", "nchar", "national char", "national character": // In a cast, these and bit have a length of 1.
		typ = "bpchar"
	case "bit":
		typ = `"bit"`
	}
	return "CAST(", " AS " + typ + ")", 0
}

// intervalModifier packs a range of fields and a precision as pg_attribute.atttypmod stores them.
func intervalModifier(first, last, precision string) int {
	fields, within := 0, false
	for _, f := range []struct {
		name string
		bit  int
	}{{"year", 2}, {"month", 1}, {"day", 3}, {"hour", 10}, {"minute", 11}, {"second", 12}} {
		if within = within || strings.EqualFold(f.name, first); within {
			fields |= 1 << f.bit
		}
		within = within && last != "" && !strings.EqualFold(f.name, last)
	}
	digits, err := strconv.Atoi(precision)
	if err != nil {
		digits = 0xFFFF
	}
	return fields<<16 | digits
}
