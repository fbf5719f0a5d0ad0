package text

import (
	"encoding/binary"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// These make a version 4 UUID of two little-endian words.
const (
	firstKept, firstSet   = ^uint64(0xF0 << 48), 0x40 << 48
	secondKept, secondSet = ^uint64(0xC0), 0x80
)

func hashedUUID() fn.Body {
	body := fn.Text1(func(dst []byte, x uint64) []byte {
		var span [value.UUIDSize]byte
		return value.AppendUUID(dst, value.View(appendHashedUUID(span[:0], x)))
	})
	body.NewColumns = func() fn.Columns { return new(uuidColumns).fill }
	return body
}

// HashedUUIDBytes declares hashed_uuid(input) as uuid, with no text between them. Only fusion calls it.
func HashedUUIDBytes() *fn.Decl {
	return &fn.Decl{Name: "hashed_uuid_bytes", Sig: "(input: u64) -> uuid", Body: fn.Text1(appendHashedUUID)}
}

func appendHashedUUID(dst []byte, x uint64) []byte {
	first := simd.XXH3Word(x)
	dst = binary.LittleEndian.AppendUint64(dst, first&firstKept|firstSet)
	return binary.LittleEndian.AppendUint64(dst, simd.XXH3Word(first)&secondKept|secondSet)
}

type uuidColumns struct{ firsts, seconds scratch }

func (u *uuidColumns) fill(out, in []*value.Column) error {
	arena, err := fixedRows(out[0], simd.UUIDWidth, simd.UUIDWidth)
	if err != nil {
		return err
	}
	firsts, seconds := u.firsts.rows(len(in[0].Words)), u.seconds.rows(len(in[0].Words))
	simd.XXH3(firsts, in[0].Words)
	simd.XXH3(seconds, firsts)
	simd.AndConst(firsts, firsts, firstKept)
	simd.XorConst(firsts, firsts, firstSet)
	simd.AndConst(seconds, seconds, secondKept)
	simd.XorConst(seconds, seconds, secondSet)
	simd.UUIDs(arena, firsts, seconds)
	return nil
}
