package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how long a further signal counts as an echo of the first: timeout(1), for one, signals both the
// process and its group.
const echoWindow = 200 * time.Millisecond

// watchSignals returns a context that the first Ctrl-C or SIGTERM cancels. A second one ends the process.
func watchSignals() context.Context {
	signal.Ignore(syscall.SIGPIPE) // so that a write to a closed pipe returns, with EPIPE

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		first := time.Now()
		cancel()
		time.AfterFunc(time.Second, func() {
			fmt.Fprintln(os.Stderr, "finishing the rows in hand; interrupt again to quit at once")
		})
		for range signals {
			if time.Since(first) > echoWindow {
				os.Exit(statusInterrupted)
			}
		}
	}()
	return ctx
}
