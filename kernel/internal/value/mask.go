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
		var set uint64
		for i, block := 0, (*[64]byte)(rest); i < 64; i += 8 {
			set = set>>8 | binary.LittleEndian.Uint64(block[i:])*gather&(0xff<<56)
		}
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
