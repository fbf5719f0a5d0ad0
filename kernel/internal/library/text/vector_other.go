//go:build !amd64 || purego

package text

func putUUIDs(arena []byte, firsts, seconds []uint64) { putUUIDsGo(arena, firsts, seconds) }

func newDraw(set string) drawFunc { return newDrawGo(set) }
