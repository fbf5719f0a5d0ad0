package pgimport

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const heading = `These tables fill a PostgreSQL schema. Edit what you like, and load them with
  pdrun run FILE --out postgres://...`

func scalar(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func number(n int64) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatInt(n, 10)}
}

func mapping(pairs ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: pairs}
}

// oneLine keeps a name from the catalog within its comment.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, s)
}

func (s *schema) write() (Result, error) {
	var result Result
	tables := mapping()
	for _, t := range s.tables {
		tables.Content = append(tables.Content, scalar(t.name), s.describe(t))
		if t.refused != "" {
			result.Notes = append(result.Notes, oneLine(t.name+" gets no rows: "+t.refused))
		}
	}
	result.Notes = append(result.Notes, fmt.Sprintf("%d of %d tables get rows", len(s.tables)-len(result.Notes), len(s.tables)))
	file := mapping(scalar("params"), mapping(scalar("rows"), number(s.rows)), scalar("tables"), tables)
	file.HeadComment = heading
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(file)
	result.YAML = out.Bytes()
	return result, err
}

func (s *schema) describe(t *table) *yaml.Node {
	entry := mapping()
	add := func(key string, value *yaml.Node) { entry.Content = append(entry.Content, scalar(key), value) }
	if t.SQL != t.name {
		add("table", scalar(t.SQL))
	}
	if t.refused != "" {
		none := number(0)
		none.LineComment = oneLine(t.refused)
		add("rows", none)
		return entry
	}
	rows := scalar("{" + s.rowsOf(t) + "}")
	if rows.Style = yaml.DoubleQuotedStyle; t.rows < s.rows {
		rows.LineComment = "its keys allow no more"
	}
	add("rows", rows)
	var source strings.Builder
	columns, listed := mapping(), false
	for _, l := range t.links {
		if l.wire != "" {
			fmt.Fprintf(&source, "%s := %s\n", l.wire, l.rowCode())
			listed = true
		}
	}
	for _, c := range t.columns {
		if c.code == "" {
			continue
		}
		fmt.Fprintf(&source, "%s := %s", c.wire, c.code)
		if c.domain().onlyNull && c.note != "" {
			source.WriteString("  # " + strings.TrimSpace(oneLine(c.note)))
		}
		source.WriteString("\n")
		columns.Content, listed = append(columns.Content, scalar(c.Name), scalar(c.wire)), listed || c.Name != c.wire
	}
	if listed {
		columns.Style = yaml.FlowStyle
		add("columns", columns)
	}
	bindings := scalar(source.String())
	bindings.Style = yaml.LiteralStyle
	add("bindings", bindings)
	return entry
}

// rowsOf gives the Polydat for a table's number of rows.
func (s *schema) rowsOf(t *table) string {
	counts := []string{"rows"}
	for _, digits := range t.limits {
		var factors []string
		for _, c := range digits {
			factors = append(factors, c.sizeCode(func(parent *table) string {
				switch {
				case !parent.limitedBy(t, nil):
					return parent.rowsCode()
				case parent.rows < s.rows: // Two counts cannot each follow from the other.
					return fmt.Sprintf("min(rows, %d)", parent.rows)
				}
				return "rows"
			}))
		}
		counts = append(counts, strings.Join(factors, " * "))
	}
	return least(counts)
}

// limitedBy reports whether the table's number of rows follows from that of another.
func (t *table) limitedBy(o *table, path []*table) bool {
	return t == o || !slices.Contains(path, t) && slices.ContainsFunc(slices.Concat(t.limits...), func(c *counter) bool {
		return c.chooser != nil && slices.ContainsFunc(c.chooser.parents, func(p *table) bool { return p.limitedBy(o, with(path, t)) })
	})
}
