package sqllex

import (
	"slices"
	"strings"
)

// WritesRows reports whether some SQL plainly changes rows, and can run within a transaction. What a function or a
// procedure does cannot be seen.
func (d *Dialect) WritesRows(sql string) bool {
	if d.Control(sql).Bound != "" {
		return false
	}
	verbs := []string{"INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "TRUNCATE"}
	var first, previous string
	for sql != "" {
		t, _ := d.Scan(sql) // Whoever runs the SQL reports a quote that is never closed.
		if sql = sql[len(t.Text):]; t.Kind == Blank || t.Kind == Comment {
			continue
		}
		word := strings.ToUpper(t.Text)
		switch {
		case word == ";":
			first = ""
		case slices.Contains(verbs, word) && (first == "" || first == "WITH" && word != "REPLACE" && (previous == "(" || previous == ")")),
			word == "TABLE" && first == "CREATE", word == "INTO" && (first == "SELECT" || first == "WITH"):
			return true
		case first == "":
			first = word
		}
		previous = word
	}
	return false
}
