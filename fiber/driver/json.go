package driver

import (
	"bytes"
	"errors"
	"slices"

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// AppendJSON renders a field as a JSON value. A scalar that is one hole keeps its wire's type.
func AppendJSON(dst []byte, f workload.Field, args []kernel.Value) (_ []byte, err error) {
	switch {
	case f.Kind == workload.Map || f.Kind == workload.List:
		return appendMembers(dst, f, args)
	case f.Kind == workload.Plain || IsHole(f.Template) && f.Template[0].Raw:
		return AppendText(dst, f.Template, args)
	case IsHole(f.Template):
		return appendHole(dst, f.Template, args)
	}
	start := len(dst) + 1
	dst, err = AppendText(append(dst, '"'), f.Template, args)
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
			dst = appendKey(dst, member.Name)
		}
		if dst, err = AppendJSON(dst, member, args); err != nil {
			return dst, err
		}
	}
	return append(dst, brackets[1]), nil
}

// appendKey appends the name of an object's member, and its colon.
func appendKey(dst []byte, name string) []byte {
	return append(EscapeJSON(append(append(dst, '"'), name...), len(dst)+1), '"', ':')
}

// appendHole renders a template that is one hole as the JSON form of its value.
func appendHole(dst []byte, hole workload.Template, args []kernel.Value) ([]byte, error) {
	v := args[hole[0].Hole]
	if v.IsNone() {
		// It may be an extern that nobody set, or a shared wire that a failed login left empty.
		return dst, &Error{Name: "BindError", Err: errors.New("JSON gets null only from to_json(), and a wire in the op has no value (None)")}
	}
	filled := kernel.JSONForm.Append(dst, v)
	if t := v.Type(); (t.IsFloat() || t.Elem().IsFloat()) && bytes.Contains(filled[len(dst):], []byte("null")) {
		return dst, &Error{Name: "BindError", Err: errors.New("a wire in the op is NaN or infinite, which JSON cannot hold")}
	}
	return filled, nil
}

// EscapeJSON escapes b[start:] for the inside of a JSON string. It works in b's spare room, so a reused buffer costs no
// allocation.
func EscapeJSON(b []byte, start int) []byte {
	return slices.Delete(link.AppendJSONEscaped(b, b[start:]), start, len(b))
}
