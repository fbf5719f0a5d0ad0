package reader

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

const (
	maxSource = 16 << 20
	// maxExpanded bounds a document with its aliases written out. A node counts for its text and nodeOverhead.
	maxExpanded  = 64 << 20
	nodeOverhead = 64
)

// document reads YAML nodes. It keeps the first fault and answers with zero values, so that callers need not check.
type document struct {
	source string
	// lines has the offset of each line, and wide marks those in which a column is not a byte.
	lines []int
	wide  map[int]bool
	// characters has the offset of each column of the wide lines that have been asked for.
	characters map[int][]int

	fault       error
	faultOffset int
	warnings    []plan.Text
}

// entry is a member of a map.
type entry struct {
	name       string
	key, value *yaml.Node
}

type entries []entry

func (es entries) get(names ...string) *yaml.Node {
	for _, e := range es {
		if slices.Contains(names, e.name) && !isNull(e.value) {
			return e.value
		}
	}
	return nil
}

// byName is for a map that may have thousands of members, which get would search one by one.
func (es entries) byName() map[string]*yaml.Node {
	values := make(map[string]*yaml.Node, len(es))
	for _, e := range es {
		values[e.name] = e.value
	}
	return values
}

func isNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

func is(n *yaml.Node, kind yaml.Kind) bool { return !isNull(n) && n.Kind == kind }

func (d *document) failAt(offset int, format string, args ...any) {
	if d.fault == nil {
		d.fault, d.faultOffset = fmt.Errorf(format, args...), offset
	}
}

func (d *document) fail(n *yaml.Node, format string, args ...any) {
	d.failAt(d.offset(n), format, args...)
}

func (d *document) warnAt(offset int, format string, args ...any) {
	const most = 50
	if warning := (plan.Text{Value: fmt.Sprintf(format, args...), Offset: offset}); len(d.warnings) < most && !slices.Contains(d.warnings, warning) {
		d.warnings = append(d.warnings, warning)
	}
}

// nowhere is the offset of a fault that is not in the file.
const nowhere = -1

var yamlFault = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// parse reads the file that starts at an offset of the source. Its nodes count their lines from the start of the source.
func (d *document) parse(from int) *yaml.Node {
	if d.lines == nil {
		d.wide, d.characters = map[int]bool{}, map[int][]int{}
	}
	above := len(d.lines)
	d.lines = append(d.lines, from)
	for i, r := range d.source[from:] {
		switch i += from; {
		case r == utf8.RuneError && !strings.HasPrefix(d.source[i:], "\uFFFD"):
			d.failAt(i, "the file is not UTF-8")
			return nil
		case r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			d.lines = append(d.lines, i+utf8.RuneLen(r))
		case r >= utf8.RuneSelf:
			d.wide[len(d.lines)] = true
		}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(d.source[from:])); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch moveDown(&doc, above); {
		case errors.Is(err, io.EOF):
			d.expandAliases(root, map[*yaml.Node]int{})
			return root
		case err != nil:
			line, _ := strconv.Atoi(yamlFault.ReplaceAllString(yamlFault.FindString(err.Error()), "$1")) // Without a line, it is the first.
			d.fail(&yaml.Node{Line: above + max(line, 1)}, "invalid YAML: %s", yamlFault.ReplaceAllString(err.Error(), ""))
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			d.fail(doc.Content[0], "a workload is one YAML document, and this is a second")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

func moveDown(n *yaml.Node, lines int) {
	n.Line += lines
	for _, child := range n.Content {
		moveDown(child, lines)
	}
}

// expandAliases puts each alias's target in its place, and gives the size of the result, which it bounds.
func (d *document) expandAliases(n *yaml.Node, sizes map[*yaml.Node]int) int {
	if n == nil {
		return 0
	}
	total := nodeOverhead + len(n.Value)
	for i, child := range n.Content {
		if child.Kind == yaml.AliasNode {
			if sizes[child.Alias] == 0 {
				d.fail(child, "the alias *%s is inside its own anchor", child.Value)
			}
			n.Content[i] = child.Alias
			total += sizes[child.Alias]
		} else {
			total += d.expandAliases(child, sizes)
		}
		if total > maxExpanded {
			d.fail(child, "the document is too large once its aliases are expanded")
		}
		if d.fault != nil {
			return 0
		}
	}
	if n.Anchor != "" {
		sizes[n] = total
	}
	return total
}

func (d *document) offset(n *yaml.Node) int {
	if n == nil || n.Line < 1 {
		return 0
	}
	at := d.lines[min(n.Line, len(d.lines))-1]
	if !d.wide[n.Line] {
		return min(at+max(n.Column-1, 0), len(d.source))
	}
	if d.characters[n.Line] == nil {
		end := len(d.source)
		if n.Line < len(d.lines) {
			end = d.lines[n.Line]
		}
		for i := range d.source[at:end] {
			d.characters[n.Line] = append(d.characters[n.Line], at+i)
		}
		d.characters[n.Line] = append(d.characters[n.Line], end)
	}
	offsets := d.characters[n.Line]
	return offsets[min(max(n.Column-1, 0), len(offsets)-1)]
}

// text reads a scalar. Its offset is past any opening quote or block header.
func (d *document) text(n *yaml.Node) plan.Text {
	switch d.checkTag(n); {
	case isNull(n):
		return plan.Text{}
	case isBareHole(n):
		d.fail(n, `YAML reads this as a map: put it in quotes, as "{%s}"`, n.Content[0].Value)
	case n.Kind != yaml.ScalarNode:
		d.fail(n, "expected text or a number here")
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return plan.Text{Value: n.Value, Offset: d.offset(n) + 1}
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && n.Line < len(d.lines):
		return plan.Text{Value: n.Value, Offset: d.lines[n.Line]}
	}
	return plan.Text{Value: n.Value, Offset: d.offset(n)}
}

// checkTag refuses a value that starts with "!". YAML would take that for a tag and drop it, so "! done" would mean done.
func (d *document) checkTag(n *yaml.Node) {
	if n == nil || n.Kind != yaml.ScalarNode || strings.HasPrefix(n.Tag, "!!") && n.Style&yaml.TaggedStyle != 0 {
		return
	}
	if strings.HasPrefix(d.source[d.offset(n):], "!") && n.Line > 0 {
		d.fail(n, "YAML drops a '!' at the start of a value: put the value in quotes")
	}
}

func isQuoted(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Style != 0 && n.ShortTag() == "!!str"
}

// isBareHole spots {name} without its quotes.
func isBareHole(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && len(n.Content) == 2 &&
		isNull(n.Content[1]) && n.Content[1].Value == ""
}

// items reads a list, or one item without its list.
func items(n *yaml.Node) []*yaml.Node {
	switch {
	case isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		return n.Content
	}
	return []*yaml.Node{n}
}

// members reads a map in file order, with what it merges in.
func (d *document) members(n *yaml.Node, what string) entries {
	if isNull(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		d.fail(n, "expected a map for %s", what)
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		if d.text(pair[0]); seen[pair[0].Value] {
			d.fail(pair[0], "duplicate key '%s' in %s", pair[0].Value, what)
		}
		seen[pair[0].Value] = true
	}
	var es entries
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].ShortTag() != "!!merge" {
			es = append(es, entry{pair[0].Value, pair[0], pair[1]})
			continue
		}
		for _, merged := range items(pair[1]) {
			for _, e := range d.members(merged, "'<<'") {
				if !seen[e.name] {
					seen[e.name], es = true, append(es, e)
				}
			}
		}
	}
	return es
}

// only reads a map whose keys must all be known.
func (d *document) only(n *yaml.Node, what string, known ...string) entries {
	return d.onlyOr(n, what, known, nil)
}

// onlyOr also lets some keys through that it never suggests.
func (d *document) onlyOr(n *yaml.Node, what string, known, tolerated []string) entries {
	es := d.members(n, what)
	for _, e := range es {
		if !slices.Contains(known, e.name) && !slices.Contains(tolerated, e.name) {
			d.fail(e.key, "the key '%s' is not supported in %s%s", e.name, what, cmp.Or(keyHint(e, known), hint(e.name, known)))
		}
	}
	return es
}

// hint ends a message with the nearest known name, or else with a list of them.
func hint(name string, known []string) string {
	const listed = 40
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	if near := nearest(name, known); near != "" || len(known) == 0 || len(known) > listed {
		return near
	}
	return "; there are: " + strings.Join(known, ", ")
}

// nearest ends a message with the nearest known name, if one is near.
func nearest(name string, known []string) string {
	if near := stanza.Suggest(name, known); near != "" {
		return "; " + near
	}
	return ""
}
