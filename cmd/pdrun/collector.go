package main

import (
	"os"
	"runtime/debug"
)

// relaxCollector lets the heap grow further between collections, unless the user has said otherwise. A load run keeps
// little but makes garbage with each request, and every collection takes CPU from the load and adds to its latencies.
func relaxCollector() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := debug.SetGCPercent(400)
	return func() { debug.SetGCPercent(before) }
}
