package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// echoWindow is how long a further signal counts as an echo of the last: timeout(1), for one, signals both the
	// process and its group.
	echoWindow = 200 * time.Millisecond
	// drainLimit is how long the ops in flight may take after an interrupt.
	drainLimit = 10 * time.Second
)

// secondSignal is what a second signal does in place of ending the process. It travels in the context, as its own key.
type secondSignal struct {
	cancel atomic.Pointer[context.CancelFunc]
}

// watchSignals returns a context that the first Ctrl-C, SIGTERM or SIGHUP cancels. A second one ends the process, unless
// afterDrain has claimed it; then the third does.
func watchSignals() context.Context {
	signal.Ignore(syscall.SIGPIPE) // so that a write to a closed pipe returns, with EPIPE

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Asking for it would undo nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	second := new(secondSignal)
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), (*secondSignal)(nil), second))
	go func() {
		<-signals
		last := time.Now()
		if second.cancel.Load() == nil {
			time.AfterFunc(time.Second, func() {
				fmt.Fprintln(os.Stderr, "finishing the rows in hand; interrupt again to quit at once")
			})
		}
		cancel()
		for range signals {
			if time.Since(last) <= echoWindow {
				continue
			}
			claimed := second.cancel.Swap(nil)
			if claimed == nil {
				os.Exit(statusInterrupted)
			}
			last = time.Now()
			(*claimed)()
		}
	}()
	return ctx
}

// afterDrain returns a context that outlasts interrupt, until a second signal or for drainLimit.
func afterDrain(interrupt context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	if second, ok := interrupt.Value((*secondSignal)(nil)).(*secondSignal); ok {
		second.cancel.Store(&cancel)
	}
	stop := context.AfterFunc(interrupt, func() { time.AfterFunc(drainLimit, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// closedPipe reports whether a write failed because its reader has left.
func closedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows never gives EPIPE.
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
