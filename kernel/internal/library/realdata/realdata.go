// Package realdata is a family of functions.
package realdata

import "github.com/pdrun/pdrun/kernel/internal/fn"

// Family declares the functions.
func Family() fn.Family { return fn.Family{Name: "Names and places"} }
