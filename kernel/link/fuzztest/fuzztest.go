// Package fuzztest has what the fuzz targets share.
package fuzztest

import (
	"runtime/metrics"
	"testing"
)

// Frugally fails the test if work allocates far more than an input of so many bytes calls for. Allocation stands in for
// time too, since it does not depend on how busy the machine is. The fuzzer itself reports an input that hangs.
func Frugally(t *testing.T, size int, work func()) {
	t.Helper()
	before := allocated()
	work()
	if used, limit := allocated()-before, float64(256<<20+int64(size)<<15); used > limit {
		t.Fatalf("an input of %d bytes took %.0f MiB", size, used/(1<<20))
	}
}

func allocated() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
