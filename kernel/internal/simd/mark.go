package simd

import "github.com/pdrun/pdrun/kernel/internal/value"

// Mark sets each byte of dst to 1 where its condition has the given truth, which is 0 or 1, and to 0 elsewhere.
func Mark(dst []byte, conditions []uint64, truth byte) { mark(dst, conditions[:len(dst)], truth) }

func markGo(dst []byte, conditions []uint64, truth byte) {
	one := func(condition uint64) byte { return byte(value.Bit(condition == 0)) ^ truth }
	for len(dst) >= 8 {
		d, c := (*[8]byte)(dst), (*[8]uint64)(conditions)
		d[0], d[1], d[2], d[3] = one(c[0]), one(c[1]), one(c[2]), one(c[3])
		d[4], d[5], d[6], d[7] = one(c[4]), one(c[5]), one(c[6]), one(c[7])
		dst, conditions = dst[8:], conditions[8:]
	}
	for i := range dst {
		dst[i] = one(conditions[i])
	}
}

// ClearMarked sets to zero the words whose byte in marks is not zero.
func ClearMarked(words []uint64, marks []byte) { clearMarked(words[:len(marks)], marks) }

func clearMarkedGo(words []uint64, marks []byte) {
	words = words[:len(marks)]
	for i, m := range marks {
		words[i] &= -value.Bit(m == 0)
	}
}
