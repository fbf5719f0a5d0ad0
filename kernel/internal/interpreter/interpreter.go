// Package interpreter is the reference engine: each node of the unfused graph runs its scalar body, on demand, behind
// its own valid bit. It stays plain, since the other engines are tested against it.
package interpreter

import (
	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

// Lower makes the plan.
func Lower(g *graph.Graph) *cone.Plan { return cone.NewPlan(g, nil) }
