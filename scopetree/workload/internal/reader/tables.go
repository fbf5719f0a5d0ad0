package reader

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/numeral"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// withoutTables gives the document less its tables. The passes that look for keys at any depth must not see those, since a
// table or a column may have any name, such as 'result' or 'adapter'.
func withoutTables(root *yaml.Node) *yaml.Node {
	if !is(root, yaml.MappingNode) {
		return root
	}
	rest := *root
	rest.Content = nil
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[0].Value != "tables" {
			rest.Content = append(rest.Content, pair...)
		}
	}
	return &rest
}

// gatherTables makes each table's name known, so that {users.rows} is a hole, and notes the wires of its bindings.
func (r *reader) gatherTables(tables *yaml.Node) {
	for _, table := range r.members(tables, "") {
		r.known[table.name] = true
		for _, e := range r.members(table.value, "") {
			if e.name == "bindings" {
				r.gatherMember(e.key, e.value)
			}
		}
	}
}

func (r *reader) readTables(n *yaml.Node) (tables []*plan.Table) {
	all := r.members(n, "'tables'")
	parents, names := map[string]plan.Text{}, make([]string, len(all))
	for i, e := range all {
		t := r.table(e)
		tables, parents[e.name], names[i] = append(tables, t), t.Parent, e.name
	}
	for _, t := range tables {
		if _, known := parents[t.Parent.Value]; !known && t.Parent.Value != "" {
			r.failAt(t.Parent.Offset, "there is no table '%s'%s", t.Parent.Value, hint(t.Parent.Value, names))
		}
		line := []string{t.Name}
		for parent := t.Parent.Value; parent != "" && len(line) <= len(tables) && r.fault == nil; parent = parents[parent].Value {
			if line = append(line, parent); parent == t.Name {
				r.failAt(t.Parent.Offset, "a table cannot lie beneath itself: %s", strings.Join(line, " per "))
			}
		}
	}
	return tables
}

func (r *reader) table(e entry) *plan.Table {
	what := "the table '" + e.name + "'"
	if !identifier.MatchString(e.name) || strings.Contains(e.name, "__") {
		r.fail(e.key, "a table's name has only letters, digits and single '_', unlike '%s'; give it a plain one, and add 'table: %[1]s'", e.name)
	}
	es := r.only(e.value, what, "description", "table", "rows", "per", "bindings", "columns")
	t := &plan.Table{
		Name: e.name, Offset: r.offset(e.key), SQLName: e.name, SQLPath: []string{e.name},
		Parent: r.text(es.get("per")), Bindings: r.bindings(es.get("bindings")), Columns: r.tableColumns(es.get("columns"), what),
	}
	if name := es.get("table"); name != nil {
		var err error
		t.SQLName = r.fill("", r.text(name)).Value
		if t.SQLPath, err = sqllex.SplitName(t.SQLName); err != nil {
			r.fail(name, "%w", err)
		}
	}
	if es.get("rows") == nil {
		r.fail(e.key, `%s needs 'rows', as in rows: 1000 or rows: "{scale * 1000}"`, what)
	}
	t.Rows = r.rowCount(r.text(es.get("rows")))
	if t.Rows.Value != "0" && t.Columns == nil && strings.TrimSpace(t.Bindings.Value) == "" {
		r.fail(e.key, "%s has no columns: give it 'bindings', such as id := cycle + 1", what)
	}
	return t
}

// rowCount gives an expression for a count, or for what stands in braces.
func (r *reader) rowCount(t plan.Text) plan.Text {
	var holes []plan.Text
	t.Value = strings.TrimSpace(t.Value)
	template := r.template(t, &holes, anyBraces)
	if len(template) == 1 && len(holes) == 1 {
		return holes[0]
	}
	count, err := numeral.ParseCount(t.Value)
	if err != nil {
		help := `; write an expression whole in braces, as in "{scale * 1000}"`
		if isAmbiguous(t.Value) || identifier.MatchString(t.Value) {
			help = settingHint("rows", template)
		}
		r.failAt(t.Offset, "'rows' takes a whole number from 0, not '%s'%s", t.Value, help)
	}
	return plan.Text{Value: strconv.FormatUint(count, 10), Offset: t.Offset}
}

// tableColumns reads a list of wires, or a map from a column's name to an expression. An entry with no value is its own wire.
func (r *reader) tableColumns(n *yaml.Node, what string) (columns []plan.Column) {
	seen := map[string]bool{}
	add := func(name, expr plan.Text) {
		switch {
		case name.Value == "":
			r.failAt(name.Offset, "a column needs a name")
		case seen[name.Value]:
			r.failAt(name.Offset, "%s has the column '%s' twice", what, name.Value)
		case expr == name && !identifier.MatchString(name.Value):
			r.failAt(name.Offset, "'%s' is not the name of a wire; list the wires as [a, b], or make 'columns' a map from each name to its expression", name.Value)
		case strings.TrimSpace(expr.Value) == "":
			r.failAt(name.Offset, "the column '%s' needs a wire or an expression", name.Value)
		}
		seen[name.Value], columns = true, append(columns, plan.Column{Name: name.Value, Expr: expr})
	}
	if is(n, yaml.MappingNode) {
		for _, e := range r.members(n, "the columns of "+what) {
			if isNull(e.value) {
				e.value = e.key
			}
			add(r.text(e.key), r.text(e.value))
		}
	} else {
		for _, item := range items(n) {
			add(r.text(item), r.text(item))
		}
	}
	if n != nil && columns == nil {
		r.fail(n, "'columns' names no column; leave it out to write every binding")
	}
	return columns
}
