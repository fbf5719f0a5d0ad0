package value

import "unsafe"

// OfHandle wraps a host resource. Its span points at the resource, which keeps it alive for the collector, so the
// span of a handle is passed on and never copied.
func OfHandle(resource any) Value {
	return Value{Type: Handle, Span: unsafe.String((*byte)(unsafe.Pointer(&resource)), 1)}
}

// Resource unwraps a handle.
func (v Value) Resource() any {
	if v.Span == "" {
		return nil
	}
	return *(*any)(unsafe.Pointer(unsafe.StringData(v.Span)))
}
