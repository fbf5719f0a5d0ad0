package kernel

import (
	"github.com/pdrun/pdrun/kernel/internal/core"
)

// Kind is how a wire gets its value.
type Kind uint8

const (
	// Coordinate is an input, written by SetInputs.
	Coordinate = Kind(core.Coordinate)
	// Extern is a declared extern.
	Extern = Kind(core.Extern)
	// AutoExtern is a wire of an outer scope, or of the resolver, that the program reads without declaring it.
	AutoExtern = Kind(core.AutoExtern)
	// Const is fixed when its scope starts.
	Const = Kind(core.Const)
	// Shared is a cell that inner scopes may write.
	Shared = Kind(core.Shared)
	// Computed is an ordinary binding.
	Computed = Kind(core.Computed)
)

// String is the kind as a word, such as "shared".
func (k Kind) String() string { return core.Kind(k).String() }

// Wire describes a named value of a program.
type Wire struct {
	Name string
	Type Type
	Kind Kind
	// Volatile says that every read evaluates the wire again.
	Volatile bool
}

func wireOf(w core.Wire) Wire { return Wire{w.Name, Type(w.Type), Kind(w.Kind), w.Volatile} }

func wiresOf(wires []core.Wire) []Wire {
	all := make([]Wire, len(wires))
	for i, w := range wires {
		all[i] = wireOf(w)
	}
	return all
}
