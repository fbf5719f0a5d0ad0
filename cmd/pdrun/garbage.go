package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// Between collections, the heap may grow by relaxedGrowth bytes, but by no less than Go's default share of what is live,
// and by no more than maxGCPercent of it.
const (
	relaxedGrowth                  = 64 << 20
	defaultGCPercent, maxGCPercent = 100, 400
)

// gcPercent is the setting of GOGC for a heap with so many live bytes.
func gcPercent(live uint64) int {
	return int(min(max(100*relaxedGrowth/max(live, 1), defaultGCPercent), maxGCPercent))
}

// relaxCollector lets a small heap grow further between collections, unless the user has set GOGC. Most load runs keep
// little but make garbage with each request, and every collection takes CPU from the load and adds to its latencies. A
// run that keeps much, as one with thousands of ops does, would pay too much memory for that.
func relaxCollector() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	var mu sync.Mutex
	before, restored := debug.SetGCPercent(maxGCPercent), false
	afterEachCollection(func() (again bool) {
		mu.Lock()
		defer mu.Unlock()
		if !restored {
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
		}
		return !restored
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		restored = true
		debug.SetGCPercent(before)
	}
}

// afterEachCollection calls f until it returns false. It learns of a collection from the cleanup of an object that nothing
// refers to.
func afterEachCollection(f func() (again bool)) {
	runtime.AddCleanup(new(*byte), func(f func() bool) {
		if f() {
			afterEachCollection(f)
		}
	}, f)
}
