// Package partitions is a family of functions.
package partitions

import "github.com/pdrun/pdrun/kernel/internal/fn"

// Family declares the functions.
func Family() fn.Family { return fn.Family{Name: "Partitions"} }
