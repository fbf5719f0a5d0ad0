// Package link is public only because the layers above package kernel need it. Hosts do not, and it may change freely.
//
// [Instance], [Outer] and [Source] are how package scopetree nests programs, and [Traversal], [Sweep] and [Activator] how
// it runs a "for". [WithStanza] compiles the scopes of a workload, and a [Bundle] carries what they read to a worker.
package link

import (
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/internal/core"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func wrap(v value.Value) kernel.Value   { return kernel.Value(value.Hide(v)) }
func unwrap(v kernel.Value) value.Value { return value.Reveal(value.Opaque(v)) }

func wireOf(w core.Wire) kernel.Wire {
	return kernel.Wire{Name: w.Name, Type: kernel.Type(w.Type), Kind: kernel.Kind(w.Kind), Volatile: w.Volatile}
}
