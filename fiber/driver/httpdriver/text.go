package httpdriver

import (
	"html"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// text is a template in which each hole has the encoding of its place.
type text []part

// part is a literal, unless fill is set.
type part struct {
	literal string
	fill    func(dst []byte, args []kernel.Value) ([]byte, error)
}

// encoding rewrites b[start:].
type encoding func(b []byte, start int) []byte

func (t text) append(dst []byte, args []kernel.Value) (_ []byte, err error) {
	for _, p := range t {
		if p.fill == nil {
			dst = append(dst, p.literal...)
		} else if dst, err = p.fill(dst, args); err != nil {
			break
		}
	}
	return dst, err
}

// literals is the text without its holes.
func (t text) literals() string {
	var all strings.Builder
	for _, p := range t {
		all.WriteString(p.literal)
	}
	return all.String()
}

// segment makes the part for a literal, or for a hole that stands within text.
func segment(s workload.Segment, encode encoding) part {
	if s.Hole < 0 {
		return part{literal: s.Literal}
	}
	within := workload.Template{s, {Hole: -1}}
	return part{fill: func(dst []byte, args []kernel.Value) ([]byte, error) {
		filled, err := driver.AppendText(dst, within, args)
		if encode != nil && !s.Raw {
			filled = encode(filled, len(dst))
		}
		return filled, err
	}}
}

// encoded gives all the holes of a template one encoding, or none.
func encoded(template workload.Template, encode encoding) (t text) {
	for _, s := range template {
		t = append(t, segment(s, encode))
	}
	return t
}

func scalar(f workload.Field) bool { return f.Kind == workload.String || f.Kind == workload.Plain }

// plainText is the text of a scalar in a place that has no null.
func plainText(f workload.Field) workload.Template {
	if driver.IsNull(f) {
		return nil
	}
	return f.Template
}

func fixed(t workload.Template) bool {
	return !slices.ContainsFunc(t, func(s workload.Segment) bool { return s.Hole >= 0 })
}

// literal is the text before the first hole.
func literal(t workload.Template) string {
	var text strings.Builder
	for i := 0; i < len(t) && t[i].Hole < 0; i++ {
		text.WriteString(t[i].Literal)
	}
	return text.String()
}

// escapeComponent suits a path segment, a query value and a form value.
func escapeComponent(b []byte, start int) []byte { return driver.EscapeURL(b, start, "") }

func escapeMarkup(b []byte, start int) []byte {
	return append(b[:start], html.EscapeString(string(b[start:]))...)
}
