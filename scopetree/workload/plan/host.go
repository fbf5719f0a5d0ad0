package plan

import (
	"github.com/pdrun/pdrun/scopetree"
)

// Host is what surrounds one run of a workload.
type Host struct {
	// Scope is the one that the run is beneath. If it is nil, Wires stands for it, as on a worker.
	Scope *scopetree.Scope
	Wires map[string]HostWire
	// Declarations are those of the drivers that the run has.
	Declarations map[string]Declaration
	// OnSecret, if set, is told of each secret that the run comes by.
	OnSecret func(secret string)
}

// HostWire is a wire of the host's scope, as it was when the run started.
type HostWire struct {
	// Const is a string, a bool or a number if the wire is a const of such a type, and otherwise nil.
	Const any
	// Text is the value as a setting would take it, if HasText is set.
	Text            string
	HasText, Shared bool
}
