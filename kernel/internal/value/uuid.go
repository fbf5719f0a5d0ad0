package value

import (
	"encoding/binary"
	"slices"
)

// UUIDSize is the length of a uuid's span, whose bytes are in the order in which they are written.
const UUIDSize = 16

// ones has a one in each byte.
const ones = 0x01010101_01010101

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
	x := uint64(four)
	x = (x | x<<16) & 0x0000ffff_0000ffff
	x = (x | x<<8) & 0x00ff00ff_00ff00ff
	x = (x>>4 | x<<8) & (0xf * ones)
	return x + '0'*ones + (x+6*ones)>>4&ones*('a'-'0'-10)
}

// ParseUUID appends the span of a uuid that is written as 32 hex digits of either case, with or without the usual hyphens.
// It appends 16 bytes even if the text is no uuid.
func ParseUUID(dst []byte, text string) (_ []byte, ok bool) {
	var groups [4]uint64
	switch b, le := Raw(text), binary.LittleEndian; {
	case len(b) == 32:
		groups = [4]uint64{le.Uint64(b), le.Uint64(b[8:]), le.Uint64(b[16:]), le.Uint64(b[24:])}
	case len(b) == 36 && b[8] == '-' && b[13] == '-' && b[18] == '-' && b[23] == '-':
		groups = [4]uint64{
			le.Uint64(b), uint64(le.Uint32(b[9:])) | uint64(le.Uint32(b[14:]))<<32,
			uint64(le.Uint32(b[19:])) | uint64(le.Uint32(b[24:]))<<32, le.Uint64(b[28:]),
		}
	}
	var wrong uint64
	for _, digits := range groups { // The digits are right if writing their value gives them back, in lower case.
		letters := digits >> 6 & ones
		x := (digits + 9*letters) & (0xf * ones)
		x = (x<<4 | x>>8) & 0x00ff00ff_00ff00ff
		x = (x | x>>8) & 0x0000ffff_0000ffff
		four := uint32(x | x>>16)
		dst, wrong = binary.LittleEndian.AppendUint32(dst, four), wrong|(hexDigits(four)^(digits|letters<<5))
	}
	return dst, wrong == 0
}
