// Package adapt is the catalog of conversions between types.
//
// Those that cannot fail and that a program would expect are made in the graph, wherever a wire meets a port of
// another type. The rest are checked, and made only at the boundary, when a host asks.
package adapt

import "github.com/pdrun/pdrun/kernel/internal/value"

// InGraph reports whether a wire of one type may meet a port of another. Every type meets itself and dyn.
func InGraph(from, to value.Type) bool {
	switch {
	case from == to || to == value.Dyn:
		return true
	case from.IsLogical() || to.IsLogical():
		return logicalInGraph(from, to)
	case from.IsRegister():
		return to.IsRegister()
	case from.IsVector() && to.IsVector():
		return widens(from.Elem(), to.Elem()) || from == value.VecI32 && to == value.VecF32
	case from.IsVector():
		return to == value.Bytes || isText(to) && from.Elem().IsInteger()
	case !isScalar(from):
		return from == value.JSON && to == value.Str
	case to == value.JSON:
		return !from.IsFloat()
	case isEncoding(to) || to == value.Bool:
		return true
	default:
		return isScalar(to) && (from == value.Bool || widens(from, to))
	}
}

// Boundary reports whether Convert may succeed for a value of the type. It includes all of InGraph, and dyn to any
// type, which depends on the value.
func Boundary(from, to value.Type) bool {
	switch {
	case from == to || from == value.Dyn || to == value.Dyn:
		return true
	case from.IsLogical() || to.IsLogical():
		return logicalBoundary(from, to)
	case from.IsRegister():
		return to.IsRegister()
	case isScalar(from):
		return isScalar(to) || isEncoding(to)
	case from.IsVector():
		return to.IsVector() || isEncoding(to)
	default:
		return isEncoding(from) && (isScalar(to) || to.IsVector() || isEncoding(to))
	}
}

// widens reports whether one type of number has the range of another. f64 counts as the widest of all.
func widens(from, to value.Type) bool {
	if from.IsFloat() && !to.IsFloat() || from.IsSigned() && to.IsUnsigned() {
		return false
	}
	return to == value.F64 || to.Size() > from.Size()
}

func isScalar(t value.Type) bool   { return t.Size() > 0 }
func isText(t value.Type) bool     { return t == value.Str || t == value.JSON }
func isEncoding(t value.Type) bool { return isText(t) || t == value.Bytes }

// sameSpan reports whether a conversion in the catalog only gives the bytes another type.
func sameSpan(from, to value.Type) bool {
	return from.IsRegister() || from == value.JSON && to == value.Str || from == value.StrList ||
		!from.IsWord() && !isText(from) && to == value.Bytes
}
