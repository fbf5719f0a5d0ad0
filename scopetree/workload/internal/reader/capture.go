package reader

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

var foldSuffix = regexp.MustCompile(`:(?:(count)|(min|max|sum)(?:\(\s*([^()]*?)\s*\))?)$`)

func (r *reader) captures(op *plan.Op, n *yaml.Node) {
	for _, e := range r.members(n, "'capture'") {
		op.Captures = append(op.Captures, r.capture(e))
	}
}

// capture reads a JSON pointer, or a path such as rows[0].id, with an optional fold.
func (r *reader) capture(e entry) plan.Capture {
	c := plan.Capture{Wire: r.wireName(r.text(e.key)), Offset: r.offset(e.key)}
	if isNull(e.value) {
		r.fail(e.key, "the capture '%s' needs a path, such as /id", e.name)
	}
	if is(e.value, yaml.MappingNode) {
		r.textCapture(&c, e)
		return c
	}
	path := strings.TrimSpace(r.text(e.value).Value)
	if m := foldSuffix.FindStringSubmatch(path); m != nil {
		path, c.Fold, c.Member = strings.TrimSuffix(path, m[0]), m[1]+m[2], m[3]
	}
	if pointer, ok := strings.CutPrefix(path, "/"); ok {
		for step := range strings.SplitSeq(pointer, "/") {
			c.Path = append(c.Path, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
		return c
	}
	c.Path = strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	if len(c.Path) > 0 && c.Path[0] == "$" {
		c.Path = c.Path[1:]
	}
	return c
}

// textCapture reads a header's name, a pattern, or both.
func (r *reader) textCapture(c *plan.Capture, capture entry) {
	for _, e := range r.members(capture.value, "a capture") {
		switch value := r.text(e.value).Value; {
		case e.name != "header" && e.name != "regex":
			r.fail(e.key, "a capture is a path, or has 'header' or 'regex', not '%s'", e.name)
		case value == "" || isNull(e.value):
			r.fail(e.key, "the capture '%s' has an empty '%s'", c.Wire, e.name)
		case e.name == "header":
			c.Header = value
		default:
			var err error
			if c.Regex, err = regexp.Compile(value); err != nil {
				r.fail(e.value, "the capture '%s': %v", c.Wire, err)
			}
		}
	}
	if len(capture.value.Content) == 0 {
		r.fail(capture.key, "the capture '%s' needs a 'header' or a 'regex'", c.Wire)
	}
}

func (r *reader) result(op *plan.Op, n *yaml.Node) {
	if is(n, yaml.SequenceNode) {
		for _, piece := range n.Content {
			r.result(op, piece)
		}
		return
	}
	if !is(n, yaml.MappingNode) {
		op.Result = r.joined(op.Result, r.text(n))
		return
	}
	for _, e := range r.members(n, "'result'") {
		if source := r.text(e.value).Value; source == "count" || source == "ok" {
			op.Result = r.joined(op.Result, plan.Text{Value: r.wireName(r.text(e.key)) + " := " + source, Offset: r.offset(e.key)})
		} else {
			op.Captures = append(op.Captures, r.capture(e))
		}
	}
}

// noteCaptures lists the wires that an op writes from its reply.
func (r *reader) noteCaptures(op *plan.Op) {
	taken := map[string]bool{}
	for _, c := range op.Captures {
		if slices.Contains([]string{"body", "count", "ok", "cycle"}, c.Wire) {
			r.failAt(c.Offset, "a capture cannot be called '%s', which is a wire of every op", c.Wire)
		}
		if taken[c.Wire] {
			r.failAt(c.Offset, "the op captures '%s' twice", c.Wire)
		}
		taken[c.Wire], r.plan.Captures = true, append(r.plan.Captures, c.Wire)
	}
	r.plan.Captures = append(r.plan.Captures, r.outlineOf(op.Result.Value).Names()...)
}
