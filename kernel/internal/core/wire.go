package core

import (
	"github.com/pdrun/pdrun/kernel/internal/graph"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Wire describes a named value of a program.
type Wire struct {
	Name     string
	Type     value.Type
	Kind     graph.Role
	Volatile bool
	Nullable bool
}
