// Package binary holds the functions that make and encode bytes.
package binary

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/library/hashing"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Family declares the functions.
func Family() fn.Family {
	return fn.Family{Name: "Bytes", Decls: []fn.Decl{
		{
			Name: "bytes_from_hash", Sig: "(input: u64, const size: u64 = 8) -> bytes",
			Doc:   "Makes size bytes from the hashes of input, input + 1 and so on, each in little-endian order.",
			Build: bytesFromHash,
		},
		{
			Name: "to_base64", Sig: "(input: bytes) -> str",
			Doc:  "Encodes bytes as padded standard base64.",
			Body: fn.TryText1(appendBase64).Tuned(base64Column),
		},
	}}
}

func bytesFromHash(c *fn.Call) (fn.Body, error) {
	if c.U64(0) > value.MaxSize {
		return fn.Body{}, fmt.Errorf("size %d: %w", c.U64(0), value.ErrTooLarge)
	}
	size := int(c.U64(0))
	return fn.Text1(func(dst []byte, seed uint64) []byte {
		end := len(dst) + size
		for dst = slices.Grow(dst, size+7); len(dst) < end; seed++ {
			dst = binary.LittleEndian.AppendUint64(dst, hashing.Mix(seed))
		}
		return dst[:end]
	}), nil
}

func appendBase64(dst []byte, data string) ([]byte, error) {
	if base64.StdEncoding.EncodedLen(len(data)) > value.MaxSize {
		return nil, value.ErrTooLarge
	}
	return base64.StdEncoding.AppendEncode(dst, value.Raw(data)), nil
}

func base64Column(out *value.Column, in []*value.Column) error {
	arena := out.Arena()
	for i := range out.Words {
		at, data := len(arena), in[0].Span(i)
		if at+len(data) > value.MaxArena {
			return value.ErrArenaFull
		}
		arena = base64.StdEncoding.AppendEncode(arena, value.Raw(data))
		out.Words[i] = value.SpanAt(at, len(arena)-at)
	}
	out.SetArena(arena)
	return nil
}
