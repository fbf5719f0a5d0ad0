//go:build !amd64 || purego

package simd

func mark(dst []byte, conditions []uint64, truth byte) { markGo(dst, conditions, truth) }
