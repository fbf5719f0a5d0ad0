package main

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyASmallHeapIsLeftToGrow(t *testing.T) {
	for live, want := range map[uint64]int{0: 400, 16 << 20: 400, 32 << 20: 200, 64 << 20: 100, 1 << 40: 100} {
		assert.Equal(t, want, gcPercent(live), live)
	}
}

func TestEachCollectionIsNoticed(t *testing.T) {
	var calls atomic.Int64
	afterEachCollection(func() bool { return calls.Add(1) < 3 })
	assert.Eventually(t, func() bool {
		runtime.GC()
		return calls.Load() == 3
	}, time.Minute, time.Millisecond)
}
