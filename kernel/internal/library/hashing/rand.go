package hashing

import (
	"github.com/zeebo/xxh3"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Text hashes text to a word.
func Text(s string) uint64 { return xxh3.HashString(s) }

func rand() fn.Decl {
	return fn.Decl{
		Name: "rand", Added: true, OfRow: true, Sig: "(label: str) -> u64", Body: fn.Map1(Text),
		Doc: "Gives a random number that depends only on the label, the row and the param seed; different labels are independent.",
	}
}
