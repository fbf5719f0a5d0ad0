package pgimport

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/fiber/driver/postgres/catalog"
	"github.com/pdrun/pdrun/fiber/driver/postgres/pgimport/internal/sqlexpr"
)

// generator is the Polydat that makes a column's values.
type generator struct {
	// drawn gives a value by chance. It is empty if no value can be made.
	drawn string
	// at gives a different value for each position below size.
	size int64
	at   func(position string) string
}

// draw gives a random number. A label holds only what a wire's name may, and spaces.
func draw(label string) string { return `rand("` + label + `")` }

// quote writes text as a Polydat constant. An opening brace stands alone, where it starts no interpolation.
func quote(s string) string {
	var parts []string
	for s != "" || len(parts) == 0 {
		end := strings.IndexFunc(s, func(r rune) bool { return r == '{' || !unicode.IsPrint(r) })
		switch {
		case end < 0:
			end = len(s)
			fallthrough
		case end > 0:
			parts = append(parts, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s[:end])+`"`)
		case s[0] == '{':
			end, parts = 1, append(parts, `"{"`)
		default:
			end = len(string([]rune(s)[0]))
			parts = append(parts, `str_concat(from_hex("`+hex.EncodeToString([]byte(s[:end]))+`"))`)
		}
		s = s[end:]
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "str_concat(" + strings.Join(parts, ", ") + ")"
}

func (s *schema) chooseGenerators(t *table) {
	for _, o := range t.orders {
		if a, b := o.first, o.second; o.op == "=" {
			b.same, a.domain().notNull = a, true
			if !a.domain().narrow(a.kind, *b.domain()) || slices.ContainsFunc(t.orders, func(p order) bool { return p != o && (p.first == b || p.second == b) }) {
				s.retreat([]*column{a, b}, "found no way to have %s = %s", a.Name, b.Name)
				return
			}
		}
	}
	for _, c := range t.columns {
		if c.Generated || c.origin() != c || c.domain().onlyNull {
			continue
		}
		if c.generator = c.generate(); c.generator.drawn != "" {
			if c.after == nil && c.generator.at != nil {
				c.size = c.generator.size
			}
		} else if c.class != other || c.Default == "" || c.referenced {
			s.retreat([]*column{c}, "found no values for %s, of type %s", c.Name, c.Type.SQL)
		}
	}
}

func (c *column) generate() generator {
	switch d := c.domain(); {
	case c.ordered() && !c.place(), !d.settle(c.kind):
		return generator{}
	case d.listed:
		return c.listGenerator(d.values)
	case c.ordered():
		return c.orderedGenerator()
	case c.class == text:
		return c.textGenerator()
	case c.class == array:
		return c.arrayGenerator()
	case c.class == document:
		return c.documentGenerator()
	case c.class == uuid:
		g := generator{drawn: "hashed_uuid(" + draw(c.wire) + ") as uuid", size: plenty}
		g.at = func(position string) string {
			if c.common || c.rising || position != "cycle" {
				return fmt.Sprintf(`uuid_v7(("2020-01-01" as timestamp) + %s, 0)`, position)
			}
			return g.drawn
		}
		return g
	case c.class == binary:
		length := max(d.shortest, min(d.longest, 16))
		g := generator{drawn: fmt.Sprintf("bytes_from_hash(%s, %d)", draw(c.wire), length), size: plenty}
		if length >= 8 {
			g.at = func(position string) string { return fmt.Sprintf("bytes_from_hash(%s, %d)", position, length) }
		}
		return g
	}
	return c.spelledGenerator()
}

func (c *column) listGenerator(values []string) generator {
	spelled := make([]string, len(values))
	whole := c.class == integer
	for i, v := range values {
		if c.ordered() {
			v = c.spell(ticksIn(v))
		}
		spelled[i], whole = v, whole && v[0] != '-'
	}
	cast := map[class]string{integer: " as i64", float: " as f64", date: " as date", timestamp: " as timestamp", uuid: " as uuid", decimal: c.convert("")}[c.class]
	for i := range spelled {
		if !whole && c.class != boolean {
			spelled[i] = quote(spelled[i])
		}
	}
	g := generator{size: int64(len(values)), at: func(position string) string {
		return fmt.Sprintf("fixed_values_str(%s, %s)%s", position, strings.Join(spelled, ", "), cast)
	}}
	switch {
	case len(values) == 1 && whole:
		g.at = func(string) string { return spelled[0] }
	case len(values) == 1:
		g.at = func(string) string { return spelled[0] + cast }
	case whole:
		g.at = func(position string) string {
			return fmt.Sprintf("fixed_values_u64(%s, %s)", position, strings.Join(spelled, ", "))
		}
	case c.class == boolean:
		g.drawn, g.at = "coin_flip("+draw(c.wire)+")", func(position string) string { return "(" + position + " % 2) as bool" }
		return g
	}
	g.drawn = g.at(draw(c.wire))
	return g
}

// part gives the generator of an item, a bound or a field, as if that were the one column of a table.
func (c *column) part(t catalog.Type, label string) generator {
	p := &column{Column: catalog.Column{Name: c.Name, Type: t, NotNull: true}, wire: c.wire + " " + label, words: strings.TrimSuffix(c.words, "s"), kind: kindOf(t), keyed: c.keyed}
	p.table = &table{columns: []*column{p}, byName: map[string]*column{c.Name: p}}
	for _, check := range t.Checks {
		p.table.require(parseDomainCheck(check, sqlexpr.Named(c.Name)), "")
	}
	if p.table.solve() != nil || len(p.table.trials) > 0 {
		return generator{}
	}
	p.domain().plain = true
	return p.generate()
}

func (c *column) arrayGenerator() generator {
	d := c.domain()
	count := max(d.shortest, min(d.longest, 2))
	var items []string
	var first generator
	for i := range min(count, 100) {
		item := c.part(*c.Type.Element, fmt.Sprint(i+1))
		if d.items != nil {
			item = (&column{wire: fmt.Sprint(c.wire, " ", i+1)}).listGenerator(d.items)
		}
		if item.drawn == "" || kindOf(*c.Type.Element).class == binary {
			break
		} else if i == 0 {
			first = item
		}
		items = append(items, "("+item.drawn+") as str")
		if kindOf(*c.Type.Element).class <= text || kindOf(*c.Type.Element).class == enum {
			items[i] = item.drawn
		}
	}
	if int64(len(items)) < d.shortest {
		return generator{}
	}
	g := generator{drawn: "list_of(" + strings.Join(items, ", ") + ")", size: first.size}
	if len(items) == 0 {
		g.drawn = `"[]" as vec_str`
	} else if first.at != nil {
		g.at = func(position string) string {
			return "list_of(" + strings.Join(append([]string{"(" + first.at(position) + ") as str"}, items[1:]...), ", ") + ")"
		}
	}
	return g
}

func (c *column) documentGenerator() generator {
	d := c.domain()
	jsonType := d.jsonType
	if jsonType == "" && d.members == nil && strings.HasPrefix(c.Default, "'[") {
		jsonType = "array"
	}
	at := func(number string) string {
		switch jsonType {
		case "array":
			return "json_array(" + number + ")"
		case "string":
			return "to_json((" + number + ") as str)"
		case "number":
			return "to_json(" + number + ")"
		case "boolean":
			return "to_json(true)"
		}
		if d.members == nil {
			return `json_with("n", ` + number + ")"
		}
		var members []string
		for _, name := range d.members {
			members = append(members, "json_with("+quote(name)+", "+number+")")
		}
		return "json_object(" + strings.Join(members, ", ") + ")"
	}
	return generator{drawn: at(draw(c.wire) + " % 1000"), size: plenty, at: at}
}

// spellings are the types that are sent as text, in which {n} is a number below size. Shapes of different numbers do not touch.
var spellings = map[string]struct {
	text string
	size int64
}{
	"inet":     {`printf("10.{}.{}.{}", {n} / 65536, {n} / 256 % 256, {n} % 256)`, 1 << 24},
	"cidr":     {`printf("10.{}.{}.{}/32", {n} / 65536, {n} / 256 % 256, {n} % 256)`, 1 << 24},
	"macaddr":  {`printf("02{:010x}", {n})`, plenty},
	"macaddr8": {`printf("02{:014x}", {n})`, plenty},
	"tsvector": {`printf("word{}", {n})`, plenty},
	"tsquery":  {`printf("word{}", {n})`, plenty},
	"ltree":    {`printf("top.n{}", {n})`, plenty},
	"hstore":   {`printf("n=>{}", {n})`, plenty},
	"xml":      {`printf("<n>{}</n>", {n})`, plenty},
	"jsonpath": {`printf("$.n{}", {n})`, plenty},
	"pg_lsn":   {`printf("0/{:x}", {n})`, plenty},
	"xid":      {`printf("{}", {n})`, plenty},
	"xid8":     {`printf("{}", {n})`, plenty},
	"cube":     {`printf("({})", {n})`, plenty},
	"point":    {`printf("({},{})", {n} % 90, {n} / 90)`, 8100},
	"circle":   {`printf("<({},0),0.25>", {n})`, plenty},
	"line":     {`printf("[({},0),(-1,1)]", {n})`, plenty},
	"lseg":     {`printf("[({},0),({},1)]", {n}, {n})`, plenty},
	"path":     {`printf("[({},0),({},1)]", {n}, {n})`, plenty},
	"box":      {`printf("(({},0),({}.5,1))", {n}, {n})`, plenty},
	"polygon":  {`printf("(({},0),({},1),({}.5,0))", {n}, {n}, {n})`, plenty},
}

// spelledGenerator makes the text of a type that Polydat lacks.
func (c *column) spelledGenerator() generator {
	t := c.Type
	spelling, known := spellings[t.Name]
	switch {
	case t.Kind == "r":
		return c.rangeGenerator()
	case t.Kind == "m":
		return generator{drawn: quote("{}")}
	case t.Kind == "c":
		var fields []string
		for i, f := range t.Fields {
			field := `""`
			if g := c.part(f.Type, fmt.Sprint(i+1)); g.drawn != "" && (kindOf(f.Type).ordered() || kindOf(f.Type).class == text) {
				field = `"\"", ` + g.drawn + `, "\""`
			} else if f.Type.NotNull {
				return generator{}
			}
			fields = append(fields, field)
		}
		return generator{drawn: `str_concat("(", ` + strings.Join(fields, `, ",", `) + `, ")")`}
	case t.Name == "bit" || t.Name == "varbit":
		bits := max(t.Modifier, 1)
		return generator{drawn: fmt.Sprintf(`char_buf(%s, "01", %d)`, draw(c.wire), bits), size: 1 << min(bits, 31), at: func(position string) string {
			return fmt.Sprintf(`combinations(%s, "%s")`, position, strings.Repeat(";01", bits)[1:])
		}}
	case t.Name == "vector" || t.Name == "halfvec":
		return generator{drawn: fmt.Sprintf("random_vector(%s, %d)", draw(c.wire), max(t.Modifier, 1))}
	case (t.Name == "geometry" || t.Name == "geography") && (t.Modifier < 0 || strings.Contains(t.SQL, "(Point,") || strings.Contains(t.SQL, "(Geometry,")):
		spelling.text, spelling.size = `printf("POINT({} {})", {n} % 90, {n} / 90)`, 8100
	case t.Name == "regclass":
		return generator{drawn: `"pg_class"`}
	case !known:
		return generator{}
	}
	at := func(position string) string { return strings.ReplaceAll(spelling.text, "{n}", position) }
	return generator{drawn: at(fmt.Sprintf("%s %% %d", draw(c.wire), min(spelling.size, 1<<24))), size: spelling.size, at: at}
}

// rangeGenerator makes ranges that do not overlap or touch unless they are equal.
func (c *column) rangeGenerator() generator {
	bound := &column{kind: kindOf(*c.Type.Element)}
	if !bound.ordered() {
		return generator{drawn: `"empty"`}
	}
	start, _ := bound.usual()
	width := int64(1)
	if bound.class == timestamp {
		width = 3600
	}
	size := (bound.whole.high-start)/(2*width) - 1
	at := func(position string) string {
		position = fmt.Sprintf("%s * %d", position, 2*width)
		return fmt.Sprintf(`printf("[{},{})", %s, %s)`, bound.offset(start, position), bound.offset(start+width, position))
	}
	return generator{drawn: at(draw(c.wire) + " % 1000"), size: size, at: at}
}

// compose writes the expression of each column that is sent.
func (t *table) compose() {
	taken := map[string]bool{}
	for _, c := range t.columns {
		taken[strings.ToLower(c.wire)] = true
	}
	for _, l := range t.links {
		if len(l.columns) > 1 {
			l.wire = identifier(l.keys[0].parent.name+"_row", taken)
		}
	}
	for _, c := range t.columns {
		absent := draw(c.wire+" is null") + " % 10 == 0"
		switch l := c.link; {
		case c.Generated:
			continue
		case c.domain().onlyNull:
			c.code = "null"
			continue
		case c.same != nil:
			c.code = c.same.wire
		case l != nil:
			row := l.wire
			if row == "" {
				row = l.rowCode()
			}
			c.code = fmt.Sprintf("%s.%s(%s)", c.target.table.name, c.target.wire, row)
			if absent = draw(l.columns[0].wire+" is null") + " % 10 == 0"; l.startsNull() {
				absent = "cycle == 0 || " + absent
			}
		case c.after != nil:
			c.code = c.followerCode()
		case (c.counts || c.inStep) && c.size > 0:
			c.code = c.generator.at(c.position())
		default:
			c.code = c.generator.drawn
		}
		if c.code != "" && !c.domain().notNull {
			c.code = fmt.Sprintf("if %s { null } else { %s }", absent, c.code)
		}
	}
}
