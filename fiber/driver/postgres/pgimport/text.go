package pgimport

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

func endsWith(words string) *regexp.Regexp { return regexp.MustCompile(`(^|_)(` + words + `)_?\d?$`) }

// style is a way to make text. In its Polydat, {r} is a random number and {n} a position.
type style struct {
	words *regexp.Regexp
	drawn string
	// shortest and longest bound the length of what is drawn.
	shortest, longest int64
	// counted is at most ten characters longer. If it is empty, the position follows what is drawn.
	counted string
	// prose may be cut short. Its letters vary too much for a sample to show that it always fits a pattern.
	prose bool
}

const (
	person  = `rand("person")`
	address = `rand("address")`
)

var (
	personStyle  = style{endsWith(`(full|display|contact|real|author|customer|person)_?name|author`), "person_name(" + person + ")", 4, 26, "", true}
	companyStyle = style{endsWith(`(company|organi[sz]ation|vendor|supplier|publisher|brand)(_?name)?`), "company_name({r})", 4, 40, "", true}
	titleStyle   = style{endsWith(`name|title|label|subject`), `str_concat(one_of({r}, "Amber", "Bright", "Coastal", "Early", "Golden", "Quiet", "Rapid", "Urban"), " ", one_of({r} / 8, "Bridge", "Field", "Garden", "Harbor", "Market", "River", "Signal", "Summit"))`, 11, 14, "", true}
	versionStyle = style{endsWith(`version|semver`), `printf("1.{}.{}", {r} % 10, {r} / 10 % 10)`, 5, 5, `printf("1.0.{}", {n})`, false}
	wordStyle    = style{nil, `char_buf({r}, "a-z", 8)`, 8, 8, `str_concat(char_buf({r}, "a-z", 8), {n})`, false}

	people    = regexp.MustCompile(`(user|person|people|customer|employee|author|member|contact|staff|student|artist)s?$`)
	companies = regexp.MustCompile(`(compan|organi[sz]ation|vendor|supplier|publisher|tenant)`)

	// styles are tried in order, so a short one follows a long one of the same words.
	styles = []style{
		{endsWith(`e?_?mail(_?address)?`), "person_email(" + person + ")", 14, 40, "person_unique_email(" + person + ", {n})", false},
		{endsWith(`e?_?mail(_?address)?`), `printf("u{}@example.com", {r} % 100)`, 14, 15, `printf("u{}@example.com", {n})`, false},
		{endsWith(`(first|given|middle)_?name|forename`), "person_first_name(" + person + ")", 2, 12, "", true},
		{endsWith(`(last|family)_?name|surname`), "person_last_name(" + person + ")", 2, 13, "", true},
		{endsWith(`user_?name|login|handle|nick(name)?`), `printf("user{}", {r} % 100000)`, 5, 9, `printf("user{}", {n})`, false},
		personStyle,
		companyStyle,
		{endsWith(`ip(_?addr(ess)?)?`), `printf("10.0.{}.{}", {r} % 256, {r} / 256 % 256)`, 8, 12, `printf("10.{}.{}.{}", {n} / 65536, {n} / 256 % 256, {n} % 256)`, false},
		{endsWith(`city|town`), "address_city(" + address + ")", 3, 30, "", true},
		{endsWith(`(zip|post|postal)_?(code)?`), "address_postcode(" + address + ")", 5, 5, "", false},
		{endsWith(`street|address(_?line)?`), "address_street(" + address + ")", 7, 36, "", true},
		{endsWith(`region|province|district|(billing|shipping)_state`), "address_region(" + address + ")", 4, 20, "", true},
		{endsWith(`country(_?name)?`), "country_names({r})", 4, 56, "", true},
		{endsWith(`country(_?code)?`), "country_codes({r})", 2, 2, "", false},
		{endsWith(`[a-z]*phone(_?number)?|fax|mobile`), "phone_number(" + address + ")", 12, 15, "", false},
		{endsWith(`url|uri|website|homepage|link`), `printf("https://example.com/{}", {r} % 100000)`, 21, 25, `printf("https://example.com/{}", {n})`, false},
		{endsWith(`domain|host(_?name)?`), `printf("host{}.example", {r} % 1000)`, 13, 15, `printf("host{}.example", {n})`, false},
		{endsWith(`currency(_?code)?`), `one_of({r}, "USD", "EUR", "GBP", "JPY")`, 3, 3, "", false},
		{endsWith(`locale|lang|language(_?code)?`), `one_of({r}, "en", "de", "fr", "es", "ja")`, 2, 2, "", false},
		{endsWith(`time_?zone|tz`), `one_of({r}, "UTC", "Europe/Berlin", "America/Chicago", "Asia/Tokyo")`, 3, 15, "", false},
		{endsWith(`status|state`), `one_of({r}, "active", "pending", "closed")`, 6, 7, "", false},
		{endsWith(`colou?r`), `printf("#{:06x}", {r} % 16777216)`, 7, 7, "", false},
		{endsWith(`uuid|guid`), "hashed_uuid({r})", 36, 36, "hashed_uuid({n})", false},
		{endsWith(`token|secret|password|hash|digest|salt|checksum|sha`), "to_hex(bytes_from_hash({r}, 16))", 32, 32, "to_hex(bytes_from_hash({n}, 16))", false},
		{endsWith(`file_?name|path`), `printf("file{}.txt", {r} % 100000)`, 9, 13, `printf("file{}.txt", {n})`, false},
		versionStyle,
		titleStyle,
	}
	proseWords = endsWith(`description|comments?|notes?|body|text|content|message|summary|bio|reason|details`)
)

// styles lists the ways to make the column's text, the most fitting first.
func (c *column) styles() []style {
	d := c.domain()
	if c.common {
		return nil
	}
	var fitting []style
	if c.words == "name" && c.table.Table != nil {
		if table := wordsOf(c.table.Name); people.MatchString(table) {
			fitting = append(fitting, personStyle)
		} else if companies.MatchString(table) {
			fitting = append(fitting, companyStyle)
		}
	}
	if (c.words == "num" || c.words == "number") && c.table.Table != nil && strings.Contains(wordsOf(c.table.Name), "version") {
		fitting = append(fitting, versionStyle)
	}
	if proseWords.MatchString(c.words) && !d.plain && !c.keyed && d.longest >= 20 && d.shortest < 1000 {
		shortest, longest := max(d.shortest, 20), min(d.longest, max(d.shortest, 120))
		fitting = append(fitting, style{nil, fmt.Sprintf("hashed_lorem_extract({r}, %d, %d)", shortest, longest), shortest, longest, "", true})
	}
	for _, s := range styles {
		if s.words.MatchString(c.words) {
			fitting = append(fitting, s)
		}
	}
	return append(fitting, wordStyle)
}

func (c *column) textGenerator() generator {
	d := c.domain()
	var candidates []generator
	for _, s := range c.styles() {
		if g, ok := c.styled(s); ok {
			candidates = append(candidates, g)
		}
	}
	if len(d.patterns) > 0 { // What is built from a pattern fits it in every row, and not only in a sample.
		candidates = slices.DeleteFunc(candidates, func(g generator) bool { return strings.Contains(g.drawn, "char_buf") })
	}
	for _, p := range d.patterns {
		candidates = append(candidates, c.spellings(setsOf(p, d))...)
	}
	length := int(max(d.shortest, min(d.longest, 8)))
	for _, set := range []string{"A-Z", "a-z", "0-9"} {
		candidates = append(candidates, c.spellings(slices.Repeat([]string{set}, length))...)
	}
	for _, g := range candidates {
		if d.letterCase != "" {
			at, wrap := g.at, func(code string) string { return "str_" + d.letterCase + "(" + code + ")" }
			g.drawn, g.at = wrap(g.drawn), func(position string) string { return wrap(at(position)) }
		}
		if c.fits(g) {
			return g
		}
	}
	return generator{}
}

// styled makes the generator of a style, if that keeps to the column's lengths.
func (c *column) styled(s style) (generator, bool) {
	d := c.domain()
	if s.counted == "" {
		s.counted = `str_concat(` + s.drawn + `, " ", {n})`
		if !s.prose && c.keyed && len(c.soleKeys()) > 0 { // A number would spoil a code.
			return generator{}, false
		}
	}
	room := d.longest - s.longest
	switch {
	case s.shortest < d.shortest, s.prose && len(d.patterns)+len(d.antipatterns) > 0:
		return generator{}, false
	case room < 0 && s.prose && !d.plain && !c.keyed && d.longest >= 8:
		s.drawn = fmt.Sprintf("substr(%s, 0, %d)", s.drawn, d.longest)
	case room < 0, room < 8 && c.keyed:
		return generator{}, false
	}
	fill := func(code, position string) string {
		return strings.NewReplacer("{r}", draw(c.wire), "{n}", position).Replace(code)
	}
	return generator{
		drawn: fill(s.drawn, ""), size: int64(min(math.Pow10(int(min(room, 20))-1), plenty)),
		at: func(position string) string { return fill(s.counted, position) },
	}, true
}

// soleKeys gives the keys that have no column but this.
func (c *column) soleKeys() []key {
	return slices.DeleteFunc(slices.Clone(c.table.keys), func(k key) bool { return len(k.columns) != 1 || k.columns[0] != c })
}

// fits tests a sample of the generator's text against what lengths alone cannot show.
func (c *column) fits(g generator) bool {
	d := c.domain()
	if len(d.patterns)+len(d.antipatterns)+len(d.excluded) == 0 {
		return true
	}
	source, wires := "drawn := "+g.drawn, []string{"drawn"}
	if c.keyed || c.common {
		source, wires = source+"\ncounted := "+g.at(fmt.Sprintf("cycle %% %d", max(g.size, 1))), append(wires, "counted")
	}
	rows, err := sample(source, sampleRows, wires...)
	return err == nil && !slices.ContainsFunc(slices.Concat(rows...), func(value *string) bool { return !d.allows(c.kind, *value) })
}
