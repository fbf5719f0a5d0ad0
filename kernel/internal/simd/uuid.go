package simd

import (
	"encoding/binary"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// UUIDWidth is the length of the text of a uuid.
const UUIDWidth = 36

// UUIDs writes uuids side by side, each from its two halves as little-endian words.
func UUIDs(text []byte, firsts, seconds []uint64) { uuids(text, firsts, seconds) }

func uuidsGo(text []byte, firsts, seconds []uint64) {
	var span [value.UUIDSize]byte
	for i, first := range firsts {
		binary.LittleEndian.PutUint64(span[:], first)
		binary.LittleEndian.PutUint64(span[8:], seconds[i])
		value.AppendUUID(text[i*UUIDWidth:][:0:UUIDWidth], value.View(span[:]))
	}
}
