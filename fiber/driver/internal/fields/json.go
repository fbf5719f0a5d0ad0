package fields

import (
	"bytes"
	"errors"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Sole reports whether a template is one hole and nothing else.
func Sole(t workload.Template) bool { return len(t) == 1 && t[0].Hole >= 0 }

// Null reports whether a field is YAML's null, which is also what a key with no value has.
func Null(f workload.Field) bool {
	return f.Kind == workload.Plain && len(f.Template) == 1 && f.Template[0].Literal == "null"
}

// AppendJSON renders a field as a JSON value. A scalar that is one hole keeps its wire's type.
func AppendJSON(dst []byte, f workload.Field, args []kernel.Value) (_ []byte, err error) {
	switch {
	case f.Kind == workload.Map || f.Kind == workload.List:
		return appendMembers(dst, f, args)
	case f.Kind == workload.Plain || Sole(f.Template) && f.Template[0].Raw:
		return driver.AppendText(dst, f.Template, args)
	case Sole(f.Template):
		return AppendJSONValue(dst, f.Template, args)
	}
	start := len(dst) + 1
	dst, err = driver.AppendText(append(dst, '"'), f.Template, args)
	return append(EscapeJSON(dst, start), '"'), err
}

func appendMembers(dst []byte, f workload.Field, args []kernel.Value) (_ []byte, err error) {
	brackets := "[]"
	if f.Kind == workload.Map {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i, member := range f.Fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		if f.Kind == workload.Map {
			dst = append(EscapeJSON(append(append(dst, '"'), member.Name...), len(dst)+1), '"', ':')
		}
		if dst, err = AppendJSON(dst, member, args); err != nil {
			return dst, err
		}
	}
	return append(dst, brackets[1]), nil
}

// AppendJSONValue renders a template that is one hole as the JSON form of its value.
func AppendJSONValue(dst []byte, hole workload.Template, args []kernel.Value) ([]byte, error) {
	v := args[hole[0].Hole]
	switch {
	case v.IsNone() || v.Type() == kernel.U64 || v.Type() == kernel.Bool:
		return driver.AppendText(dst, hole, args)
	case v.Type() == kernel.Str:
		return append(EscapeJSON(append(append(dst, '"'), v.String()...), len(dst)+1), '"'), nil
	}
	text, err := v.MarshalJSON()
	if t := v.Type(); (t.IsFloat() || t.Elem().IsFloat()) && bytes.Contains(text, []byte("null")) {
		return dst, &driver.Error{Name: "BindError", Err: errors.New("a wire in the op is NaN or infinite, which JSON cannot hold")}
	}
	return append(dst, text...), err
}

// EscapeJSON escapes b[start:] for the inside of a JSON string.
func EscapeJSON(b []byte, start int) []byte {
	return Escape(b, start, func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }, func(dst []byte, c byte) []byte {
		switch c {
		case '"', '\\':
			return append(dst, '\\', c)
		case '\n':
			return append(dst, `\n`...)
		}
		return AppendHex(append(dst, `\u00`...), c)
	})
}

// AppendHex appends a byte as two hexadecimal digits.
func AppendHex(dst []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(dst, digits[c>>4], digits[c&15])
}

// Escape replaces the special bytes of b[start:]. It works in b's spare room, so a reused buffer costs no allocation.
func Escape(b []byte, start int, special func(byte) bool, replace func([]byte, byte) []byte) []byte {
	end := len(b)
	for start < end && !special(b[start]) {
		start++
	}
	for _, c := range b[start:end] {
		if special(c) {
			b = replace(b, c)
		} else {
			b = append(b, c)
		}
	}
	return append(b[:start], b[end:]...)
}
