package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/native"
)

// section is a table under a heading. Its cells are separated by tabs.
type section struct {
	name string
	// aliases are Polydat's other phases that the section covers.
	aliases []string
	// onRequest leaves the section out of the whole explanation.
	onRequest bool
	rows      func(*View) []string
}

func sections() []section {
	return []section{
		{name: "inputs", rows: (*View).inputs},
		{name: "wires", aliases: []string{"types", "lifecycle"}, rows: (*View).wires},
		{name: "constants", rows: (*View).constants},
		{name: "fusion", rows: (*View).fusions},
		{name: "engines", rows: (*View).engines},
		{name: "outputs", rows: (*View).outputs},
		{name: "nodes", rows: (*View).nodes},
		{name: "provenance", onRequest: true, rows: (*View).provenance},
		{name: "parse", aliases: []string{"lex"}, onRequest: true, rows: note("the source has no syntax error")},
		{name: "modules", onRequest: true, rows: note("a module is expanded where it is called; its calls are among the nodes")},
		{name: "traversals", onRequest: true, rows: (*View).traversals},
		{name: "tiles", onRequest: true, rows: (*View).tiles},
	}
}

// Text writes the named sections in the order asked, or the usual ones if there are no names.
func (v *View) Text(names ...string) (string, error) {
	chosen, err := choose(names)
	if err != nil {
		return "", err
	}
	texts := make([]string, len(chosen))
	for i, s := range chosen {
		rows := s.rows(v)
		if len(rows) == 0 {
			rows = []string{"none"}
		}
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "%s\n  %s\n", s.name, strings.Join(rows, "\n  "))
		_ = table.Flush() // A strings.Builder cannot fail.
		texts[i] = text.String()
	}
	for i, t := range v.Traversals {
		body, _ := t.Body.Text(names...) // The names have been checked.
		texts = append(texts, fmt.Sprintf("traversal %d: %s\n", i, t.Head)+indented.ReplaceAllString(body, "    $0"))
	}
	return strings.Join(texts, "\n"), nil
}

var indented = regexp.MustCompile(`(?m)^.+`)

func choose(names []string) ([]section, error) {
	if len(names) == 0 {
		return slices.DeleteFunc(sections(), func(s section) bool { return s.onRequest }), nil
	}
	var known []string
	byName := map[string]section{}
	for _, s := range sections() {
		for _, name := range append([]string{s.name}, s.aliases...) {
			known, byName[name] = append(known, name), s
		}
	}
	var chosen []section
	for _, name := range names {
		s, ok := byName[strings.ToLower(name)]
		if !ok {
			hint := cmp.Or(diag.Suggest(name, known), "the sections are "+strings.Join(known, ", "))
			return nil, diag.Pos{}.Errorf("unknown section '%s'", name).WithHint(hint)
		}
		if !slices.ContainsFunc(chosen, func(c section) bool { return c.name == s.name }) {
			chosen = append(chosen, s)
		}
	}
	return chosen, nil
}

func note(text string) func(*View) []string {
	return func(*View) []string { return []string{text} }
}

func row(cells ...string) string { return strings.Join(cells, "\t") }

func (v *View) inputs() (rows []string) {
	for _, w := range v.graph.Wires {
		switch n := w.Ref.Node; w.Role {
		case graph.CoordinateWire, graph.OuterWire:
			rows = append(rows, row(w.Name, typeName(w.Ref), role(w)))
		case graph.ExternWire:
			rows = append(rows, row(w.Name, typeName(w.Ref), "extern, default "+show(n.Values[0])))
		case graph.SharedWire:
			rows = append(rows, row(w.Name, typeName(w.Ref), "shared, starts at "+v.name(n.Init)))
		}
	}
	return rows
}

func (v *View) wires() (rows []string) {
	for _, w := range v.graph.Wires {
		rows = append(rows, row(w.Name, typeName(w.Ref), role(w), v.lifecycle(w.Ref.Node)))
	}
	return rows
}

func (v *View) constants() (rows []string) {
	for _, n := range v.graph.Nodes {
		for port, t := range n.Types {
			r := graph.Ref{Node: n, Port: port}
			name := cmp.Or(v.names[r], "in '"+n.Wire+"'")
			switch x, literal := r.Literal(); {
			case n.Kind == graph.Captured:
				rows = append(rows, row(v.name(r), t.String(), v.name(n.Init)+", captured at start"))
			case literal && n.Decl != nil:
				rows = append(rows, row(name, t.String(), show(x)+", folded from "+n.Decl.Name))
			case literal && v.names[r] != "":
				rows = append(rows, row(name, t.String(), show(x)))
			}
		}
	}
	return rows
}

func (v *View) fusions() (rows []string) {
	for _, n := range v.graph.Nodes {
		if n.Fused != "" {
			rows = append(rows, row("in '"+n.Wire+"'", n.Fused+" became "+n.Decl.Name))
		}
	}
	return rows
}

func (v *View) engines() []string {
	rows := []string{fmt.Sprintf("%s; of its calls, %d run as columns, %d once per batch, %d row by row and %d at start",
		v.engine, v.Calls(Columns), v.Calls(OncePerBatch), v.Calls(RowByRow), v.Calls(AtStart))}
	if v.activations != "" {
		rows = append(rows, v.activations)
	}
	if v.NoNative != nil {
		return append(rows, "the native engine falls back to closures here: "+v.NoNative.Error())
	}
	if v.Reasons == nil {
		return rows
	}
	counts := make([]int, 1+len(native.Exclusions()))
	for _, n := range v.graph.Nodes {
		if n.Kind == graph.Call {
			counts[v.Reasons[n.ID]]++
		}
	}
	rows = append(rows, "its calls, when one row is pulled:")
	for reason, count := range counts {
		if count > 0 {
			rows = append(rows, row(fmt.Sprint("  ", count), native.Reason(reason).String()))
		}
	}
	return rows
}

func (v *View) outputs() (rows []string) {
	refs := map[string]graph.Ref{}
	for _, w := range v.graph.Wires {
		refs[w.Name] = w.Ref
	}
	for _, name := range v.graph.Columns {
		rows = append(rows, row(name, typeName(refs[name]), v.mode(refs[name].Node)))
	}
	return rows
}

func (v *View) nodes() (rows []string) {
	for _, n := range v.graph.Nodes {
		if n.Kind != graph.Call {
			continue
		}
		cells := []string{results(n, v.name), results(n, typeName), v.call(n), v.form(n)}
		if v.Reasons != nil {
			cells = append(cells, v.Reasons[n.ID].String())
		}
		rows = append(rows, row(cells...))
	}
	return rows
}

func (v *View) traversals() (rows []string) {
	for _, t := range v.Traversals {
		var reads []string
		for _, r := range t.Reads {
			reads = append(reads, v.name(r))
		}
		cycles := "one cycle each"
		if cursors := t.Body.graph.Cursors; cursors != nil {
			cycles = "the cycles of cursor " + strings.Join(cursors, " or ")
		}
		rows = append(rows, row(t.Head, cycles, "snapshot of "+cmp.Or(strings.Join(reads, ", "), "nothing")))
	}
	return rows
}

func (v *View) tiles() (rows []string) {
	for _, n := range v.graph.Nodes {
		if n.Decl != nil && n.Decl.Origin == fn.Tile {
			rows = append(rows, row(v.name(n.Result()), fmt.Sprintf("%d holes", len(n.Args)), v.mode(n)))
		}
	}
	return rows
}

// provenance lists, for each computed wire, the inputs whose change makes it stale.
func (v *View) provenance() (rows []string) {
	const most = 20 // keeps the work linear in the size of the program
	beneath := make([][]string, len(v.graph.Nodes))
	for _, n := range v.graph.Nodes {
		var names []string
		if n.Kind == graph.Coordinate || n.IsInput() {
			names = append(names, n.Wire)
		}
		for _, a := range n.Args {
			names = append(names, beneath[a.Node.ID]...)
		}
		slices.Sort(names)
		names = slices.Compact(names)
		beneath[n.ID] = names[:min(len(names), most+1)]
	}
	for _, w := range v.graph.Wires {
		if w.Role != graph.ComputedWire {
			continue
		}
		names := beneath[w.Ref.Node.ID]
		if len(names) > most {
			names = append(names[:most:most], "…")
		}
		rows = append(rows, row(w.Name, cmp.Or(strings.Join(names, ", "), "no input")))
	}
	return rows
}
