//go:build !amd64 || purego

package simd

func mark(dst []byte, conditions []uint64, truth byte) { markGo(dst, conditions, truth) }

func clearMarked(words []uint64, marks []byte) { clearMarkedGo(words, marks) }
