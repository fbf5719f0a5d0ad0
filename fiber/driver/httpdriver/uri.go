package httpdriver

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/fail"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

var (
	errNoBase = errors.New("the uri is relative, and there is no base URL; set one, as in base_url=http://localhost:8080")
	errBadURL = errors.New("the uri is not a valid http or https URL")
)

// uri is the template of an op's URL.
type uri struct {
	text text
	// wires has the expression of each part that must leave the path's shape alone, and is empty for the other parts.
	wires []string
	// ends has where each part ended in the latest rendering.
	ends []int
}

func newURI(template workload.Template, holes []workload.Text) *uri {
	u, before := &uri{wires: make([]string, len(template)), ends: make([]int, len(template))}, ""
	for i, s := range template {
		if s.Hole >= 0 && !s.Raw {
			u.wires[i] = holes[s.Hole].Value
		}
		encode := escapeComponent
		scheme, rest, ok := strings.Cut(before, "://")
		switch {
		case s.Hole < 0:
			before += s.Literal
			s.Literal = string(tidyURL([]byte(s.Literal), 0))
		case i == 0 || s.Raw:
			encode, s.Raw = tidyURL, false
		case ok && !strings.ContainsAny(scheme+rest, "/?#"):
			encode, u.wires[i] = escapeHost, ""
		}
		u.text = append(u.text, segment(s, encode))
	}
	return u
}

// target renders the whole URL, which is good until the scratch buffer is next used.
func (c *call) target(args []kernel.Value) (_ []byte, err error) {
	c.scratch = append(append(c.scratch[:0], c.base...), '/')
	start := len(c.scratch)
	for i := range c.uri.text {
		if c.scratch, err = c.uri.text[i:i+1].append(c.scratch, args); err != nil {
			return nil, err
		}
		c.uri.ends[i] = len(c.scratch) - start
	}
	own := c.scratch[start:]
	switch err := c.uri.vetPath(own); {
	case err != nil:
		return nil, fail.Bind(err)
	case absolute(string(own[:min(len(own), len("https://"))])):
		return own, nil
	case c.base == "":
		return nil, &driver.Error{Name: "RequestError", Err: errNoBase}
	case len(own) == 0 || own[0] == '/' || own[0] == '?':
		return append(c.scratch[:start-1], own...), nil
	}
	return c.scratch, nil
}

func (c *call) url(args []kernel.Value) (*url.URL, error) {
	target, err := c.target(args)
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(string(target))
	if err != nil || u.Hostname() == "" {
		return nil, &driver.Error{Name: "RequestError", Err: errBadURL} // The parser's error would quote the URL.
	}
	return u, nil
}

// vetPath refuses a value that would send the request to another resource. No encoding prevents that, since servers and
// proxies decode a path before they resolve its dots and merge its slashes.
func (u *uri) vetPath(target []byte) error {
	path, _, _ := bytes.Cut(target, []byte("?"))
	path, _, _ = bytes.Cut(path, []byte("#"))
	for i, wire := range u.wires {
		start := 0
		if i > 0 {
			start = u.ends[i-1]
		}
		if wire == "" || start > len(path) {
			continue
		}
		from, to := bytes.LastIndexByte(path[:start], '/')+1, min(u.ends[i], len(path))
		rest, _, _ := bytes.Cut(path[to:], []byte("/"))
		switch segments := path[from : to+len(rest)]; {
		case len(segments) == 0 && from > 0:
			return fmt.Errorf("{%s} leaves a segment of the path empty, which names another resource; write {%[1]s!} if that is meant", wire)
		case (bytes.IndexByte(segments, '.') >= 0 || bytes.Contains(segments, []byte("%2"))) && hasDotSegment(string(segments)):
			return fmt.Errorf("{%s} puts '.' or '..' in the path, which names another resource; write {%[1]s!} if that is meant", wire)
		}
	}
	return nil
}

// hasDotSegment reads a path as the most lenient servers do: decoded, with either slash, and without ;parameters.
func hasDotSegment(path string) bool {
	path, _ = url.PathUnescape(path) // Each part is validly encoded.
	if !strings.Contains(path, ".") {
		return false
	}
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if name, _, _ := strings.Cut(segment, ";"); name == "." || name == ".." {
			return true
		}
	}
	return false
}

func absolute(uri string) bool {
	scheme, _, ok := strings.Cut(uri, "://")
	return ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

func escapeHost(b []byte, start int) []byte { return driver.EscapeURL(b, start, ":[]") }

// tidyURL encodes only what no URL may hold. Given one such byte, net/url would encode the whole path afresh, and turn
// a wire's %2F into a slash.
func tidyURL(b []byte, start int) []byte {
	hex := func(i int) bool { return i < len(b) && strings.IndexByte("0123456789abcdefABCDEF", b[i]) >= 0 }
	for i := start; i < len(b); i++ {
		if b[i] == '%' && (!hex(i+1) || !hex(i+2)) {
			b = slices.Insert(b, i+1, '2', '5')
		}
	}
	return driver.EscapeURL(b, start, ":/?#[]@!$&'()*+,;=%")
}
