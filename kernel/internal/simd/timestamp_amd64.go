//go:build !purego

package simd

import "golang.org/x/sys/cpu"

//go:noescape
func putFours(text *byte, millis *uint64, fours int)

func timestamps(text []byte, millis []uint64) {
	if n := len(millis) &^ 3; n > 0 && cpu.X86.HasAVX2 {
		putFours(&text[:n*TimestampWidth][0], &millis[0], n/4)
		text, millis = text[n*TimestampWidth:], millis[n:]
	}
	timestampsGo(text, millis)
}
