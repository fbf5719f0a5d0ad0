//go:build !amd64 || purego

package text

func newDraw(set string) drawFunc { return newDrawGo(set) }
