package stanza

import "github.com/pdrun/pdrun/kernel/internal/value"

// IsType reports whether a word is the keyword of a type.
func IsType(keyword string) bool {
	_, ok := value.ParseType(keyword)
	return ok
}
