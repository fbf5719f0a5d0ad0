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

// clearMarkedAVX2 needs a positive multiple of 8 rows.
//
//go:noescape
func clearMarkedAVX2(words *uint64, marks *byte, rows int)

func clearMarked(words []uint64, marks []byte) {
	if n := len(marks) &^ 7; n > 0 && cpu.X86.HasAVX2 {
		clearMarkedAVX2(&words[0], &marks[0], n)
		words, marks = words[n:], marks[n:]
	}
	clearMarkedGo(words, marks)
}
