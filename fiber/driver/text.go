package driver

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/pdrun/pdrun/kernel"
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
		case v.Type() == kernel.U64:
			n, _ := kernel.As[uint64](v) // The type was just tested.
			dst = strconv.AppendUint(dst, n, 10)
		default:
			dst = append(dst, v.String()...)
		}
	}
	return dst, nil
}
