// Package native is the native engine. It splits a graph as the closure engine does, and turns the calls that it can
// into amd64 machine code. The others stay closures, and one walker runs both, so None, errors and invalidation are
// the same.
//
// Reasons says which calls qualify. Each has a lowering (lowerings.go), which emits straight-line code over the words of
// the frame. The code has no branch, stack or call back into Go, so the runtime need know nothing of it.
package native

// Mapper copies code to executable memory, which stays until free is called. [Map] is the system's.
type Mapper func(code []byte) (memory []byte, free func(), err error)

// Reason is why a call is not machine code.
type Reason uint8

// The reasons. Where several hold, the first is given.
const (
	Lowered Reason = iota
	Observable
	HandlesNone
	LateConstants
	Spans
	MayFail
	NoLowering
	PastLimit
)

// Exclusion describes a kind of call that is not eligible.
type Exclusion struct{ What, Why string }

// Exclusions is the table of what is not eligible, from Observable on.
func Exclusions() []Exclusion {
	return []Exclusion{
		Observable:    {"is volatile or has a side effect", "Machine code runs ahead of demand, which would show."},
		HandlesNone:   {"takes or gives None", "Machine code sees only values that are present."},
		LateConstants: {"has constants fixed when the scope starts", "All scopes of a program share its code."},
		Spans:         {"takes or gives more than a word", "Text, bytes, JSON and vectors need memory that Go manages."},
		MayFail:       {"may fail, or has several results", "Machine code cannot report an error, and gives one word for a call."},
		NoLowering:    {"has no machine code form", "Machine code never calls Go, where host functions and longer built-ins are."},
		PastLimit:     {"is past 4096 native calls, or has over 64 arguments", "Compiling stays quick, and each run of machine code short."},
	}[Observable:]
}

// String says how a call with this reason runs in a single-row pull.
func (r Reason) String() string {
	if r == Lowered {
		return "native"
	}
	return "closure: " + Exclusions()[r-Observable].What
}
