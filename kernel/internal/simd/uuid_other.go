//go:build !amd64 || purego

package simd

func uuids(text []byte, firsts, seconds []uint64) { uuidsGo(text, firsts, seconds) }
