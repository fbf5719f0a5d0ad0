package value

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Marked appends the indexes of the rows that a mask marks. Its cost follows their number, since it takes the rows 64
// at a time.
func Marked(dst []int, mask []bool) []int {
	// gather moves the low bit of each of eight bytes into the top byte.
	const gather = 0x0102040810204080
	rest := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(mask))), len(mask))
	first := 0
	for ; len(rest) >= 64; first, rest = first+64, rest[64:] {
		block := (*[64]byte)(rest)
		eight := func(i int) uint64 { return binary.LittleEndian.Uint64(block[i:]) * gather >> 56 << i }
		set := eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
		for ; set != 0; set &= set - 1 {
			dst = append(dst, first+bits.TrailingZeros64(set))
		}
	}
	for i, marked := range rest {
		if marked != 0 {
			dst = append(dst, first+i)
		}
	}
	return dst
}
