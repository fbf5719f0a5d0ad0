//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// markAVX2 needs a positive multiple of 16 rows.
//
//go:noescape
func markAVX2(dst *byte, conditions *uint64, rows int, truth byte)

func mark(dst []byte, conditions []uint64, truth byte) {
	if n := len(dst) &^ 15; n > 0 && cpu.X86.HasAVX2 {
		markAVX2(&dst[0], &conditions[0], n, truth)
		dst, conditions = dst[n:], conditions[n:]
	}
	markGo(dst, conditions, truth)
}
