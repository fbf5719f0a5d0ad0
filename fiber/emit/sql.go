package emit

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/kernel"
)

// SQL has an INSERT statement for each row, in PostgreSQL's dialect. Every name is quoted, so it keeps its letter case.
// A dot in table follows a schema's name, unless it is within double quotes.
func SQL(table string) (Format, error) {
	r := csv.NewReader(strings.NewReader(table))
	r.Comma = '.'
	parts, err := r.ReadAll()
	if err != nil || len(parts) != 1 || slices.Contains(parts[0], "") || strings.Contains(table, "\x00") {
		return nil, fmt.Errorf(`%q is not the name of a table, such as users, shop.users or "v1.users"`, table)
	}
	return inserts{quoteNames(parts[0], ".")}, nil
}

type inserts struct{ table string }

func (inserts) Header([]kernel.Wire) []byte { return nil }

func (s inserts) NewEncoder(b *kernel.Batch) Encoder {
	var names []string
	for _, c := range b.Wires() {
		names = append(names, c.Name)
	}
	open := "INSERT INTO " + s.table + " (" + quoteNames(names, ", ") + ") VALUES ("
	return lines{form: kernel.SQLForm, open: open, separator: ", ", close: ");\n"}.NewEncoder(b)
}

func quoteNames(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		// No database takes a NUL in a name, and psql would lose the closing quote with the rest of the line.
		quoted[i] = `"` + strings.NewReplacer(`"`, `""`, "\x00", `\0`).Replace(name) + `"`
	}
	return strings.Join(quoted, separator)
}
