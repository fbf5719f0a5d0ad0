package httpdriver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

var errHeaderLine = errors.New("each header must be 'Name: value', with no space or special character in the name")

// headers are an op's headers. Its requests share the fixed ones, which net/http only reads.
type headers struct {
	fixed http.Header
	// typed is fixed with the default Content-Type, for requests that have a body.
	typed   http.Header
	varying []varyingHeader
	// declared is the literal start of a Content-Type header.
	declared string
}

// varyingHeader holds wires. If it has no name, its value is whole lines.
type varyingHeader struct{ name, value text }

func (h *headers) read(f workload.Field) error {
	if f.Kind == workload.Map {
		for _, member := range f.Fields {
			for _, item := range items(member) {
				if !scalar(item) {
					return driver.Errorf(item.Offset, "the header '%s' must be text, or a list of texts", member.Name)
				}
				if err := h.add(workload.Template{{Literal: member.Name, Hole: -1}}, plainText(item)); err != nil {
					return driver.Errorf(item.Offset, "%w", err)
				}
			}
		}
		return nil
	}
	if !scalar(f) {
		return driver.Errorf(f.Offset, "'headers' must be a map, or text with 'Name: value' on each line")
	}
	for rest := f.Template; len(rest) > 0; {
		var line workload.Template
		line, rest, _ = cut(rest, "\n")
		line = trim(line)
		switch name, value, ok := cut(line, ":"); {
		case len(line) == 0:
		case driver.IsHole(line) && (line[0].Raw || driver.IsHole(trim(f.Template))):
			h.varying = append(h.varying, varyingHeader{value: encoded(line, nil)})
		case !ok:
			return driver.Errorf(f.Offset, "%w", errHeaderLine)
		default:
			if err := h.add(trim(name), trim(value)); err != nil {
				return driver.Errorf(f.Offset, "%w", err)
			}
		}
	}
	return nil
}

func (h *headers) add(name, value workload.Template) error {
	if fixed(name) {
		if err := vetHeader(literal(name), literal(value)); err != nil {
			return err
		}
		if strings.EqualFold(literal(name), "Content-Type") {
			h.declared = literal(value)
		}
		if fixed(value) {
			h.fixed.Add(literal(name), literal(value))
			return nil
		}
	}
	h.varying = append(h.varying, varyingHeader{encoded(name, nil), encoded(value, nil)})
	return nil
}

// setContentType adds the field content_type, which yields to a header, and gives the type as far as the op itself tells it.
func (h *headers) setContentType(field string) string {
	if h.declared == "" && field != "" {
		h.fixed.Set("Content-Type", field)
	}
	h.typed = maps.Clone(h.fixed)
	h.typed.Set("Content-Type", defaultContentType)
	return cmp.Or(h.declared, field)
}

// withDefaultType adds the default Content-Type to the headers of one request.
func (h *headers) withDefaultType(header http.Header) http.Header {
	if len(h.varying) == 0 {
		return h.typed
	}
	header["Content-Type"] = h.typed["Content-Type"]
	return header
}

func (c *call) header(args []kernel.Value) (http.Header, error) {
	if len(c.headers.varying) == 0 {
		return c.headers.fixed, nil
	}
	header := maps.Clone(c.headers.fixed)
	for _, h := range c.headers.varying {
		name, err := c.render(h.name, args)
		if err != nil {
			return nil, err
		}
		value, err := c.render(h.value, args)
		if err != nil {
			return nil, err
		}
		if h.name == nil {
			err = addLines(header, value)
		} else {
			err = addHeader(header, name, value)
		}
		if err != nil {
			return nil, fail.Bind(err)
		}
	}
	return header, nil
}

func addLines(header http.Header, lines string) error {
	for line := range strings.Lines(lines) {
		name, value, ok := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); ok {
			if err := addHeader(header, name, strings.TrimSpace(value)); err != nil {
				return err
			}
		} else if name != "" {
			return errHeaderLine
		}
	}
	return nil
}

func addHeader(header http.Header, name, value string) error {
	if name = http.CanonicalHeaderKey(name); name == "Content-Type" {
		delete(header, name)
	}
	header[name] = append(slices.Clip(header[name]), value) // The fixed values are shared.
	return vetHeader(name, value)
}

// vetHeader refuses what net/http would refuse, or would leave out without a word.
func vetHeader(name, value string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return errHeaderLine
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("the value of the header '%s' holds a line break or a control character", name)
	}
	switch http.CanonicalHeaderKey(name) {
	case "Content-Length", "Transfer-Encoding", "Trailer":
		return fmt.Errorf("the header '%s' follows from the body; leave it out", name)
	case "Host":
		if host, err := httpguts.PunycodeHostPort(value); err != nil || !httpguts.ValidHostHeader(host) {
			return errors.New("the header 'Host' must be a host name or an address, with or without a port")
		}
	}
	return nil
}

// cut splits a template at the first separator in its literal text.
func cut(t workload.Template, separator string) (before, after workload.Template, found bool) {
	for i, s := range t {
		if left, right, ok := strings.Cut(s.Literal, separator); ok && s.Hole < 0 {
			return append(t[:i:i], workload.Segment{Literal: left, Hole: -1}),
				append(workload.Template{{Literal: right, Hole: -1}}, t[i+1:]...), true
		}
	}
	return t, nil, false
}

// trim drops the blanks at both ends of a template.
func trim(t workload.Template) workload.Template {
	if t = slices.Clone(t); len(t) > 0 {
		const blanks = " \t\r\n"
		t[0].Literal = strings.TrimLeft(t[0].Literal, blanks)
		t[len(t)-1].Literal = strings.TrimRight(t[len(t)-1].Literal, blanks)
	}
	return slices.DeleteFunc(t, func(s workload.Segment) bool { return s.Hole < 0 && s.Literal == "" })
}
