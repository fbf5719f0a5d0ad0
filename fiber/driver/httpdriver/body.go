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

// body is an op's body, form or multipart, with its wires encoded for one content type.
type body struct {
	field       workload.Field
	contentType string
	text        text
	multipart   *multipart
}

// read takes the field that is the body, of an op of the workload file.
func (b *body) read(f workload.Field, file string) (err error) {
	if b.field.Name != "" {
		return driver.Errorf(f.Offset, "an op has one of 'body', 'form' and 'multipart', and this one has '%s' already", b.field.Name)
	}
	switch b.field = f; f.Name {
	case "form":
		b.text, err = formText(f, browserFormValue)
	case "multipart":
		b.multipart, err = readMultipart(f, file)
	}
	return err
}

func (b *body) isForm() bool { return b.field.Name == "form" || b.multipart != nil }

// isBytes reports whether the whole body is one wire of bytes.
func (b *body) isBytes(args []kernel.Value) bool {
	return driver.IsHole(b.field.Template) && isBytes(args[b.field.Template[0].Hole])
}

// encodeAs suits the body to a content type, which a header may change from one request to the next.
func (b *body) encodeAs(contentType string) error {
	if contentType = cmp.Or(contentType, defaultContentType); contentType == b.contentType || b.isForm() {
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
	form := media == formType
	switch {
	case !scalar(f) && form:
		return formText(f, bodyFormValue)
	case !scalar(f):
		return text{{fill: func(dst []byte, args []kernel.Value) ([]byte, error) { return driver.AppendJSON(dst, f, args) }}}, nil
	case driver.IsHole(f.Template):
		raw := withBytes(f.Template, nil, nil)
		return text{{fill: func(dst []byte, args []kernel.Value) ([]byte, error) {
			if isBytes(args[f.Template[0].Hole]) {
				return raw.append(dst, args)
			}
			return driver.AppendText(dst, f.Template, args)
		}}}, nil
	case form:
		return withBytes(f.Template, escapeComponent, escapeComponent), nil
	case strings.Contains(media, "json"):
		return jsonText(f)
	case strings.HasSuffix(media, "xml") || media == "text/html":
		return encoded(f.Template, escapeMarkup), nil
	}
	return withBytes(f.Template, nil, nil), nil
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

// items are those of a list, or else the field itself.
func items(f workload.Field) []workload.Field {
	if f.Kind == workload.List {
		return f.Fields
	}
	return []workload.Field{f}
}
