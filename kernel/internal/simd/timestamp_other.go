//go:build !amd64 || purego

package simd

func timestamps(text []byte, millis []uint64) { timestampsGo(text, millis) }
