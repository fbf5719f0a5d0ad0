package permute

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func walkOver(size uint64) calltest.Call {
	return calltest.Of(Family(), "cycle_walk", value.OfU64(size), value.OfU64(2024), value.OfU64(1))
}

func TestCycleWalkVisitsEachNumberOnce(t *testing.T) {
	for _, size := range []uint64{1, 2, 3, 16, 17, 100} {
		var want, got []string
		for i := range size {
			want, got = append(want, value.OfU64(i).String()), append(got, walkOver(size).Text(t, value.OfU64(i)))
		}
		require.ElementsMatch(t, want, got)
	}
}

func BenchmarkCycleWalk(b *testing.B) {
	walkOver(10_000_000).Bench(b, calltest.Column(512, value.OfU64))
}
