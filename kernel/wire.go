package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Kind is how a wire gets its value.
type Kind uint8

const (
	// Coordinate is an input, written by SetInputs.
	Coordinate = Kind(graph.CoordinateWire)
	// Extern is a declared extern.
	Extern = Kind(graph.ExternWire)
	// AutoExtern is a wire of an outer scope, or of the resolver, that the program reads without declaring it.
	AutoExtern = Kind(graph.OuterWire)
	// Const is fixed when its scope starts.
	Const = Kind(graph.ConstWire)
	// Shared is a cell that inner scopes may write.
	Shared = Kind(graph.SharedWire)
	// Computed is an ordinary binding.
	Computed = Kind(graph.ComputedWire)
)

// String is the kind as a word, such as "shared".
func (k Kind) String() string { return graph.Role(k).String() }

// Wire describes a named value of a program.
type Wire struct {
	Name string
	Type Type
	Kind Kind
	// Volatile says that every read evaluates the wire again.
	Volatile bool
	// Nullable says that the wire may be None, as may any that a host can write. If it is false, the wire never is.
	Nullable bool
}

func wireOf(w core.Wire) Wire {
	return Wire{w.Name, Type(w.Type), Kind(w.Kind), w.Volatile, w.Nullable}
}

func wiresOf(wires []core.Wire) []Wire {
	all := make([]Wire, len(wires))
	for i, w := range wires {
		all[i] = wireOf(w)
	}
	return all
}
