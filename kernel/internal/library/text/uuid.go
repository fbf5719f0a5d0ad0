package text

import (
	"encoding/binary"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

const uuidWidth = 36

func hashedUUID() fn.Body {
	body := fn.Text1(func(dst []byte, x uint64) []byte {
		var text [uuidWidth]byte
		first := simd.XXH3Word(x)
		putUUID(&text, first, simd.XXH3Word(first))
		return append(dst, text[:]...)
	})
	body.NewColumns = func() fn.Columns { return new(uuidColumns).fill }
	return body
}

// HashedUUIDBytes declares hashed_uuid(input) as uuid, with no text between them. Only fusion calls it.
func HashedUUIDBytes() *fn.Decl {
	body := fn.Text1(func(dst []byte, x uint64) []byte {
		first := simd.XXH3Word(x)
		first, second := version4(first, simd.XXH3Word(first))
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, first), second)
	})
	return &fn.Decl{Name: "hashed_uuid_bytes", Sig: "(input: u64) -> uuid", Body: body}
}

type uuidColumns struct{ firsts, seconds scratch }

func (u *uuidColumns) fill(out, in []*value.Column) error {
	arena, err := fixedRows(out[0], uuidWidth, uuidWidth)
	if err != nil {
		return err
	}
	firsts, seconds := u.firsts.rows(len(in[0].Words)), u.seconds.rows(len(in[0].Words))
	simd.XXH3(firsts, in[0].Words)
	simd.XXH3(seconds, firsts)
	putUUIDs(arena, firsts, seconds)
	return nil
}

func putUUIDsGo(arena []byte, firsts, seconds []uint64) {
	for i, first := range firsts {
		putUUID((*[uuidWidth]byte)(arena[i*uuidWidth:]), first, seconds[i])
	}
}

func version4(first, second uint64) (_, _ uint64) {
	return first&^(0xF0<<48) | 0x40<<48, second&^0xC0 | 0x80
}

// putUUID writes two little-endian words as a version 4 UUID.
func putUUID(text *[uuidWidth]byte, first, second uint64) {
	first, second = version4(first, second)
	b, c := hexDigits(uint32(first>>32)), hexDigits(uint32(second))
	binary.LittleEndian.PutUint64(text[0:], hexDigits(uint32(first)))
	binary.LittleEndian.PutUint32(text[9:], uint32(b))
	binary.LittleEndian.PutUint32(text[14:], uint32(b>>32))
	binary.LittleEndian.PutUint32(text[19:], uint32(c))
	binary.LittleEndian.PutUint32(text[24:], uint32(c>>32))
	binary.LittleEndian.PutUint64(text[28:], hexDigits(uint32(second>>32)))
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
}

// hexDigits encodes four little-endian bytes at once, where package hex takes them one by one.
func hexDigits(bytes uint32) uint64 {
	const each = 0x0101010101010101
	x := uint64(bytes)
	x = (x | x<<16) & 0x0000FFFF0000FFFF
	x = (x | x<<8) & 0x00FF00FF00FF00FF
	x = (x>>4 | x<<8) & (0xF * each)
	return x + '0'*each + (x+6*each)>>4&each*('a'-'0'-10)
}
