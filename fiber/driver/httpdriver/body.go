package httpdriver

import (
	"cmp"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// defaultContentType is that of a body whose op names none.
const defaultContentType = "application/json"

// body is an op's body, with its wires encoded for one content type.
type body struct {
	field       workload.Field
	contentType string
	text        text
}

// encodeAs suits the body to a content type, which a header may change from one request to the next.
func (b *body) encodeAs(contentType string) error {
	if contentType = cmp.Or(contentType, defaultContentType); contentType == b.contentType {
		return nil
	}
	t, err := bodyText(b.field, contentType)
	if err == nil {
		b.text, b.contentType = t, contentType
	}
	return err
}

func bodyText(f workload.Field, contentType string) (text, error) {
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	media = strings.TrimSpace(media)
	form := media == "application/x-www-form-urlencoded"
	switch {
	case !scalar(f) && form:
		return formText(f)
	case !scalar(f):
		return text{{fill: func(dst []byte, args []kernel.Value) ([]byte, error) { return driver.AppendJSON(dst, f, args) }}}, nil
	case driver.IsHole(f.Template):
		return text{{fill: func(dst []byte, args []kernel.Value) ([]byte, error) { return driver.AppendText(dst, f.Template, args) }}}, nil
	case form:
		return encoded(f.Template, escapeComponent), nil
	case strings.Contains(media, "json"):
		return jsonText(f)
	case strings.HasSuffix(media, "xml") || media == "text/html":
		return encoded(f.Template, escapeMarkup), nil
	}
	return encoded(f.Template, nil), nil
}

// jsonText follows the quotes of the literal text, to tell a hole within a string from one that is a value.
func jsonText(f workload.Field) (t text, _ error) {
	var quoted, escaped bool
	for _, s := range f.Template {
		switch {
		case s.Hole < 0:
			for _, c := range s.Literal {
				quoted = quoted != (c == '"' && !escaped)
				escaped = quoted && c == '\\' && !escaped
			}
		case s.Raw:
			escaped = false
		case escaped:
			return nil, driver.Errorf(f.Offset, `a wire follows a lone backslash in a JSON string; write \\ for a backslash`)
		case !quoted:
			hole := workload.Field{Template: workload.Template{s}}
			t = append(t, part{fill: func(dst []byte, args []kernel.Value) ([]byte, error) { return driver.AppendJSON(dst, hole, args) }})
			continue
		}
		t = append(t, segment(s, driver.EscapeJSON))
	}
	return t, nil
}

// formText makes a form of a map. A list repeats its name.
func formText(body workload.Field) (t text, _ error) {
	if body.Kind != workload.Map {
		return nil, driver.Errorf(body.Offset, "a form is a map or text, not a list")
	}
	escape := func(s string) string { return string(escapeComponent([]byte(s), 0)) }
	joint := ""
	for _, member := range body.Fields {
		for _, item := range items(member) {
			if !scalar(item) {
				return nil, driver.Errorf(item.Offset, "the form value '%s' must be text, or a list of texts", member.Name)
			}
			t, joint = append(t, part{literal: joint + escape(member.Name) + "="}), "&"
			for _, s := range plainText(item) {
				s.Literal = escape(s.Literal)
				t = append(t, segment(s, escapeComponent))
			}
		}
	}
	return t, nil
}

// items are those of a list, or else the field itself.
func items(f workload.Field) []workload.Field {
	if f.Kind == workload.List {
		return f.Fields
	}
	return []workload.Field{f}
}
