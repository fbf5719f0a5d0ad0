package value

import (
	"encoding/binary"
	"slices"
)

// UUIDSize is the length of a uuid's span, whose bytes are in the order in which they are written.
const UUIDSize = 16

// AppendUUID appends the span of a uuid in the usual form, in lower case.
func AppendUUID(dst []byte, span string) []byte {
	const size = 36
	at := len(dst)
	dst = slices.Grow(dst, size)[:at+size]
	text, b, le := (*[size]byte)(dst[at:]), (*[UUIDSize]byte)(Raw(span)), binary.LittleEndian
	second, third := hexDigits(le.Uint32(b[4:])), hexDigits(le.Uint32(b[8:]))
	le.PutUint64(text[0:], hexDigits(le.Uint32(b[0:])))
	le.PutUint32(text[9:], uint32(second))
	le.PutUint32(text[14:], uint32(second>>32))
	le.PutUint32(text[19:], uint32(third))
	le.PutUint32(text[24:], uint32(third>>32))
	le.PutUint64(text[28:], hexDigits(le.Uint32(b[12:])))
	text[8], text[13], text[18], text[23] = '-', '-', '-', '-'
	return dst
}

// hexDigits gives the eight digits of four bytes at once, the first lowest.
func hexDigits(four uint32) uint64 {
	const ones = 0x01010101_01010101
	x := uint64(four)
	x = (x | x<<16) & 0x0000ffff_0000ffff
	x = (x | x<<8) & 0x00ff00ff_00ff00ff
	x = (x>>4 | x<<8) & (0xf * ones)
	return x + '0'*ones + (x+6*ones)>>4&ones*('a'-'0'-10)
}
