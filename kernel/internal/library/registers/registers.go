// Package registers is a family of functions.
package registers

import "github.com/pdrun/pdrun/kernel/internal/fn"

// Family declares the functions.
func Family() fn.Family { return fn.Family{Name: "Registers"} }
