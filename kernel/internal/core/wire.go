package core

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/value"

	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Kind is how a wire gets its value.
type Kind uint8

// The kinds, which package kernel documents.
const (
	Coordinate = Kind(graph.CoordinateWire)
	Extern     = Kind(graph.ExternWire)
	AutoExtern = Kind(graph.OuterWire)
	Const      = Kind(graph.ConstWire)
	Shared     = Kind(graph.SharedWire)
	Computed   = Kind(graph.ComputedWire)
)

// String is the kind as a word, such as "shared".
func (k Kind) String() string {
	if k > Computed {
		return fmt.Sprintf("kind %d", k)
	}
	return [...]string{"coordinate", "extern", "auto-extern", "const", "shared", "computed"}[k]
}

// Wire describes a named value of a program.
type Wire struct {
	Name     string
	Type     value.Type
	Kind     Kind
	Volatile bool
}
