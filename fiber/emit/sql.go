package emit

import (
	"strings"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// SQL has an INSERT statement for each row, in PostgreSQL's dialect. Every name is quoted, so it keeps its letter case.
// A dot in table follows a schema's name, unless it is within double quotes.
func SQL(table string) (Format, error) {
	parts, err := sqllex.SplitName(table)
	if err != nil {
		return nil, err
	}
	return inserts{quoteNames(parts, ".")}, nil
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
