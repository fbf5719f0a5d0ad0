package driver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Field finds one of an op's fields by name.
func Field(op *workload.Op, name string) (workload.Field, bool) {
	for _, f := range op.Fields {
		if f.Name == name {
			return f, true
		}
	}
	return workload.Field{}, false
}

// IsHole reports whether a template is one hole and nothing else, so that its value can keep its type.
func IsHole(t workload.Template) bool { return len(t) == 1 && t[0].Hole >= 0 }

// IsNull reports whether a field is YAML's null, which is also what a key with no value has.
func IsNull(f workload.Field) bool {
	return f.Kind == workload.Plain && len(f.Template) == 1 && f.Template[0].Literal == "null"
}

// AppendText renders a template as plain text, with no encoding. None, or a vector that is not the whole template, is
// an [*Error] named BindError.
func AppendText(dst []byte, template workload.Template, args []kernel.Value) ([]byte, error) {
	for _, s := range template {
		if s.Hole < 0 {
			dst = append(dst, s.Literal...)
			continue
		}
		switch v := args[s.Hole]; {
		case v.IsNone():
			return dst, &Error{Name: "BindError", Err: errors.New("a wire in the op has no value (None)")}
		case v.Type().IsVector() && len(template) > 1:
			return dst, &Error{Name: "BindError", Err: fmt.Errorf("a %s cannot stand within text; give it a field of its own", v.Type())}
		default:
			dst = kernel.DisplayForm.Append(dst, v)
		}
	}
	return dst, nil
}

// EscapeURL percent-encodes b[start:], but for ASCII letters, digits, the marks - . _ ~ and the bytes in keep. With nothing
// in keep, that suits a path segment, a query value and a form value. It works in b's spare room, as [EscapeJSON] does.
func EscapeURL(b []byte, start int, keep string) []byte {
	return slices.Delete(link.AppendURLEscaped(b, b[start:], keep), start, len(b))
}
