package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// drawing is a graph as any format draws it.
type drawing struct {
	boxes  []box
	arrows []arrow
	// ids is above the id of every box.
	ids int
}

type box struct {
	id    int
	lines []string
	fill  string
	// source is drawn round, and output with a heavy border.
	source, output bool
}

// arrow is dashed if its value passes only at start or on commit.
type arrow struct {
	from, to int
	dashed   bool
}

const (
	inputFill   = "#dbeafe"
	columnsFill = "#dcfce7"
	rowsFill    = "#fed7aa"
	uniformFill = "#e5e7eb"
	headFill    = "#fef9c3"
)

// Draw writes the graph in the format "dot" or "mermaid".
func (v *View) Draw(format string) (string, error) {
	switch format {
	case "dot":
		return v.drawing().dot(), nil
	case "mermaid":
		return v.drawing().mermaid(), nil
	default:
		return "", fmt.Errorf("unknown drawing format '%s': want dot or mermaid", format)
	}
}

func (v *View) drawing() (d drawing) {
	wires, shown := map[*graph.Node][]graph.Wire{}, map[string]bool{}
	for _, w := range v.graph.Wires {
		wires[w.Ref.Node] = append(wires[w.Ref.Node], w)
	}
	for _, name := range v.graph.Columns {
		shown[name] = true
	}
	// A literal without a name is written in the box that reads it.
	drawn := func(n *graph.Node) bool { return n != nil && (n.Kind != graph.Literal || wires[n] != nil) }
	link := func(to *graph.Node, dashed bool, from ...graph.Ref) {
		for _, r := range from {
			if drawn(r.Node) {
				d.arrows = append(d.arrows, arrow{r.Node.ID, to.ID, dashed})
			}
		}
	}
	for _, n := range v.graph.Nodes {
		if drawn(n) {
			b := v.box(n, wires[n])
			b.output = slices.ContainsFunc(wires[n], func(w graph.Wire) bool { return shown[w.Name] })
			d.boxes = append(d.boxes, b)
			link(n, false, n.Args...)
			link(n, true, n.Late...)
			link(n, true, n.Init)
		}
	}
	for _, w := range v.graph.Writes {
		link(w.Target, true, w.Value)
	}
	d.ids = len(v.graph.Nodes)
	for _, t := range v.Traversals {
		head := &graph.Node{ID: d.ids}
		d.boxes = append(d.boxes, box{id: head.ID, lines: []string{shorten(t.Head, 80)}, fill: headFill})
		link(head, true, t.Reads...)
		d.nest(head.ID, t.Body.drawing())
	}
	return d
}

// nest adds a body's drawing beneath the box of its traversal, which feeds its inputs.
func (d *drawing) nest(head int, body drawing) {
	first := head + 1
	for _, b := range body.boxes {
		fed := slices.ContainsFunc(body.arrows, func(a arrow) bool { return a.to == b.id })
		if b.id += first; !fed && (b.fill == inputFill || b.fill == headFill) {
			d.arrows = append(d.arrows, arrow{head, b.id, true})
		}
		d.boxes = append(d.boxes, b)
	}
	for _, a := range body.arrows {
		d.arrows = append(d.arrows, arrow{a.from + first, a.to + first, a.dashed})
	}
	d.ids = first + body.ids
}

func (v *View) box(n *graph.Node, wires []graph.Wire) box {
	b := box{id: n.ID, fill: uniformFill, source: n.Kind != graph.Call}
	for _, w := range wires {
		b.lines = append(b.lines, w.Name+": "+typeName(w.Ref))
	}
	if wires == nil {
		b.lines = append(b.lines, results(n, v.name)+": "+results(n, typeName))
	}
	switch n.Kind {
	case graph.Call:
		b.lines = append(b.lines, v.call(n))
		b.fill = [...]string{AtStart: uniformFill, RowByRow: rowsFill, OncePerBatch: uniformFill, Columns: columnsFill}[v.modes[n.ID]]
	case graph.Literal:
		b.lines = append(b.lines, results(n, func(r graph.Ref) string { return show(n.Values[r.Port]) }))
	case graph.Captured:
		b.lines = append(b.lines, "captured at start")
	default:
		if b.fill = inputFill; wires != nil {
			b.lines = append(b.lines, role(slices.MinFunc(wires, func(a, b graph.Wire) int { return int(a.Role) - int(b.Role) })))
		}
	}
	return b
}

func (d drawing) dot() string {
	// Graphviz reads both backslash escapes and HTML entities in a label.
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`)
	var text strings.Builder
	text.WriteString("digraph program {\n  node [shape=box, style=filled, fontname=\"Helvetica\", fontsize=11];\n")
	for _, b := range d.boxes {
		fmt.Fprintf(&text, `  n%d [label="%s", fillcolor="%s"`, b.id, escape.Replace(strings.Join(b.lines, "\n")), b.fill)
		if b.source {
			text.WriteString(`, style="filled,rounded"`)
		}
		if b.output {
			text.WriteString(", penwidth=2.5")
		}
		text.WriteString("];\n")
	}
	for _, a := range d.arrows {
		style := ""
		if a.dashed {
			style = " [style=dashed]"
		}
		fmt.Fprintf(&text, "  n%d -> n%d%s;\n", a.from, a.to, style)
	}
	return text.String() + "}\n"
}

func (d drawing) mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart TD\n")
	for _, b := range d.boxes {
		lines := make([]string, len(b.lines))
		for i, line := range b.lines {
			lines[i] = escapeMermaid(line)
		}
		shape, width := "  n%d[\"%s\"]\n", 1
		if b.source {
			shape = "  n%d(\"%s\")\n"
		}
		if b.output {
			width = 3
		}
		fmt.Fprintf(&text, shape, b.id, strings.Join(lines, "<br>"))
		fmt.Fprintf(&text, "  style n%d fill:%s,color:#000,stroke-width:%dpx\n", b.id, b.fill, width)
	}
	for _, a := range d.arrows {
		line := "-->"
		if a.dashed {
			line = "-.->"
		}
		fmt.Fprintf(&text, "  n%d %s n%d\n", a.from, line, a.to)
	}
	return text.String()
}

// escapeMermaid writes as entity codes all that Mermaid could read as syntax, HTML or Markdown. An underscore within
// a word cannot start emphasis.
func escapeMermaid(line string) string {
	var text strings.Builder
	inWord := false
	for _, r := range line {
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' && inWord
		if inWord || strings.ContainsRune(" (),.", r) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return text.String()
}
