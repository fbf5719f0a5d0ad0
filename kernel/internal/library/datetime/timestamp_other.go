//go:build !amd64 || purego

package datetime

func putAll(text []byte, millis []uint64) { putAllGo(text, millis) }
