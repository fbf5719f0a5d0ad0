// Package encoding is a family of functions.
package encoding

import "github.com/pdrun/pdrun/kernel/internal/fn"

// Family declares the functions.
func Family() fn.Family { return fn.Family{Name: "Encodings"} }
