package workload

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var foldSuffix = regexp.MustCompile(`:(?:(count)|(min|max|sum)(?:\(\s*([^()]*?)\s*\))?)$`)

func (l *loader) captures(op *Op, n *yaml.Node) {
	for _, e := range l.members(n, "'capture'") {
		op.Captures = append(op.Captures, l.capture(e))
	}
}

// capture reads a JSON pointer, or a path such as rows[0].id, with an optional fold.
func (l *loader) capture(e entry) Capture {
	c := Capture{Wire: l.wireName(l.text(e.key)), Offset: l.offset(e.key)}
	if isNull(e.value) {
		l.fail(e.key, "the capture '%s' needs a path, such as /id", e.name)
	}
	path := strings.TrimSpace(l.text(e.value).Value)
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

func (l *loader) result(op *Op, n *yaml.Node) {
	if !is(n, yaml.MappingNode) {
		op.Result = l.text(n)
		return
	}
	op.Result.Offset = l.offset(n)
	for _, e := range l.members(n, "'result'") {
		if source := l.text(e.value).Value; source == "count" || source == "ok" {
			op.Result.Value += l.wireName(l.text(e.key)) + " := " + source + "\n"
		} else {
			op.Captures = append(op.Captures, l.capture(e))
		}
	}
}

// noteCaptures lists the wires that an op writes from its reply.
func (l *loader) noteCaptures(op *Op) {
	taken := map[string]bool{}
	for _, c := range op.Captures {
		if slices.Contains([]string{"body", "count", "ok", "cycle"}, c.Wire) {
			l.failAt(c.Offset, "a capture cannot be called '%s', which is a wire of every op", c.Wire)
		}
		if taken[c.Wire] {
			l.failAt(c.Offset, "the op captures '%s' twice", c.Wire)
		}
		taken[c.Wire], l.w.Captures = true, append(l.w.Captures, c.Wire)
	}
	l.w.Captures = append(l.w.Captures, l.outlineOf(op.Result.Value).Names()...)
}
