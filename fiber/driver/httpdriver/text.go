package httpdriver

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fields"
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

func uriText(template workload.Template) text {
	t, before := text{}, ""
	for i, s := range template {
		encode := escapeComponent
		scheme, rest, ok := strings.Cut(before, "://")
		switch {
		case s.Hole < 0:
			before += s.Literal
			s.Literal = string(tidyURL([]byte(s.Literal), 0))
		case i == 0 || s.Raw:
			encode, s.Raw = tidyURL, false
		case ok && !strings.ContainsAny(scheme+rest, "/?#"):
			encode = escapeHost
		}
		t = append(t, segment(s, encode))
	}
	return t
}

func alphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// escapeExcept percent-encodes all but letters, digits and the kept marks.
func escapeExcept(b []byte, start int, kept string) []byte {
	return fields.Escape(b, start,
		func(c byte) bool { return !alphanumeric(c) && strings.IndexByte(kept, c) < 0 },
		func(dst []byte, c byte) []byte { return fields.AppendHex(append(dst, '%'), c) })
}

// escapeComponent suits a path segment, a query value and a form value. Dots alone would be steps in a path.
func escapeComponent(b []byte, start int) []byte {
	if len(bytes.TrimLeft(b[start:], ".")) == 0 {
		return escapeExcept(b, start, "")
	}
	return escapeExcept(b, start, "-._~")
}

func escapeHost(b []byte, start int) []byte { return escapeExcept(b, start, "-._~:[]") }

// tidyURL encodes only what no URL may hold. Given one such byte, net/url would encode the whole path afresh, and turn
// a wire's %2F into a slash.
func tidyURL(b []byte, start int) []byte {
	hex := func(i int) bool { return i < len(b) && strings.IndexByte("0123456789abcdefABCDEF", b[i]) >= 0 }
	for i := start; i < len(b); i++ {
		if b[i] == '%' && (!hex(i+1) || !hex(i+2)) {
			b = slices.Insert(b, i+1, '2', '5')
		}
	}
	return escapeExcept(b, start, "-._~:/?#[]@!$&'()*+,;=%")
}

func escapeMarkup(b []byte, start int) []byte {
	return append(b[:start], html.EscapeString(string(b[start:]))...)
}
