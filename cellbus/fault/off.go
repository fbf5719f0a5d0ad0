//go:build !chaos

// Package fault is public only because the layers above cellbus use it, and may change freely. It marks the places where
// the chaos tests disturb pdrun. Without the build tag chaos the marks are empty functions, which the compiler removes.
package fault

import "context"

// Hook is told of each mark that a goroutine passes, under the build tag chaos.
type Hook func(point string, mayPanic bool)

// Install does nothing, since there are no marks.
func Install(context.Context, Hook) (remove func(), err error) { return func() {}, nil }

// Pause marks a place where the goroutine may be held up.
func Pause(string) {}

// Crash marks a place where a fiber may be held up or panic.
func Crash(string) {}
