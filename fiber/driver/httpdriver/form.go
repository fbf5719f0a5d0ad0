package httpdriver

import (
	"bytes"
	"regexp"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

const formType = "application/x-www-form-urlencoded"

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

// formText makes a form of a map. A list repeats its name. Value renders each name and each value.
func formText(form workload.Field, value func(workload.Template) text) (t text, _ error) {
	if form.Kind != workload.Map {
		return nil, driver.Errorf(form.Offset, "a form is a map of names and values, such as {user: ada}")
	}
	for _, member := range form.Fields {
		for _, item := range items(member) {
			if !scalar(item) {
				return nil, driver.Errorf(item.Offset, "the form value '%s' must be text, or a list of texts; a file needs 'multipart'", member.Name)
			}
			if t != nil {
				t = append(t, part{literal: "&"})
			}
			t = append(append(t, value(workload.Template{{Literal: member.Name, Hole: -1}})...), part{literal: "="})
			t = append(t, value(plainText(item))...)
		}
	}
	return t, nil
}

// bodyFormValue is a name or a value of a form that is written as a body, which keeps its line breaks as they are.
func bodyFormValue(template workload.Template) text {
	return encodeLiterals(withBytes(template, escapeComponent, escapeComponent), escapeComponent)
}

// browserFormValue is a name or a value of the field form.
func browserFormValue(template workload.Template) text {
	encode := func(b []byte, start int) []byte { return escapeForm(withCRLF(b, start), start) }
	return encodeLiterals(withBytes(template, encode, escapeForm), encode)
}

func encodeLiterals(t text, encode encoding) text {
	for i := range t {
		t[i].literal = string(encode([]byte(t[i].literal), 0))
	}
	return t
}

// escapeForm follows the URL Standard, which differs from a URL's own encoding in the space, the star and the tilde.
func escapeForm(b []byte, start int) []byte {
	b = driver.EscapeURL(b, start, "* ")
	for i := start; i < len(b); i++ {
		if b[i] == ' ' {
			b[i] = '+'
		}
	}
	if bytes.IndexByte(b[start:], '~') < 0 {
		return b
	}
	return append(b[:start], bytes.ReplaceAll(b[start:], []byte("~"), []byte("%7E"))...)
}

// withCRLF ends lines as a browser does in the text of a form.
func withCRLF(b []byte, start int) []byte {
	if !bytes.ContainsAny(b[start:], "\r\n") {
		return b
	}
	return append(b[:start], lineBreak.ReplaceAllLiteral(b[start:], []byte("\r\n"))...)
}

// withBytes is like encoded, for a place that can hold any byte: a wire of bytes goes there as it is, and not as hex digits.
func withBytes(template workload.Template, encodeText, encodeBytes encoding) text {
	t := encoded(template, encodeText)
	for i, s := range template {
		if s.Hole < 0 {
			continue
		}
		asText := t[i].fill
		t[i].fill = func(dst []byte, args []kernel.Value) ([]byte, error) {
			if !isBytes(args[s.Hole]) {
				return asText(dst, args)
			}
			raw, err := kernel.As[[]byte](args[s.Hole])
			if encodeBytes == nil || s.Raw {
				return append(dst, raw...), err
			}
			return encodeBytes(append(dst, raw...), len(dst)), err
		}
	}
	return t
}

func isBytes(v kernel.Value) bool { return !v.IsNone() && v.Type() == kernel.Bytes }
