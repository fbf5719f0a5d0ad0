//go:build !purego

package simd

import "golang.org/x/sys/cpu"

//go:noescape
func uuidsAVX2(text *byte, firsts, seconds *uint64, rows int)

func uuids(text []byte, firsts, seconds []uint64) {
	if !cpu.X86.HasAVX2 || len(firsts) == 0 {
		uuidsGo(text, firsts, seconds)
		return
	}
	uuidsAVX2(&text[:len(firsts)*UUIDWidth][0], &firsts[0], &seconds[:len(firsts)][0], len(firsts))
}
