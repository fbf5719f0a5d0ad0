// Package contain runs a host's code so that a panic in it, or runtime.Goexit, becomes an error. An actor needs that: the
// library loses the message in hand after a panic, and its parent waits for ever if that happens while it stops.
package contain

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// ErrGoexit is the error of code that has ended its goroutine.
var ErrGoexit = errors.New("the goroutine exited, as testing's FailNow makes it do")

// Call gives the error of f, which it runs on a goroutine of its own.
func Call(f func() error) error {
	done := make(chan error)
	go func() {
		err := ErrGoexit
		defer func() {
			if reason := recover(); reason != nil {
				err = fmt.Errorf("panic: %w", Panic(reason))
			}
			done <- err
		}()
		err = f()
	}()
	return <-done
}

// Panic makes an error of a recovered value, with the place that panicked. The deferred function must call it.
func Panic(reason any) error {
	cause, ok := reason.(error)
	if !ok {
		cause = fmt.Errorf("%v", reason)
	}
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/") {
			return fmt.Errorf("%w (at %s:%d)", cause, frame.File, frame.Line)
		}
	}
	return cause
}
