package datetime

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/simd"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestTimestampsAgreeWithPackageTime(t *testing.T) {
	var all []uint64
	check := func(millis uint64) {
		all = append(all, millis)
		want := time.Unix(int64(millis/1000), int64(millis%1000)*1e6).UTC().Format("2006-01-02T15:04:05.000Z")
		if got := string(appendTimestamp(nil, millis)); got != want {
			require.Equal(t, want, got, millis)
		}
	}
	for i := range uint64(146_097) { // Every day of the calendar's period, and every second of a day.
		check(i*millisPerDay + i*1000%millisPerDay + i%1000)
	}
	for i := range uint64(5000) {
		check(simd.HashWord(i) >> (i % 24))
	}
	for _, millis := range []uint64{millisPerDay - 1, year10000 - 1, year10000, math.MaxUint64} {
		check(millis)
	}
	for i := range uint64(5000) { // Both sides of midnight.
		midnight := simd.HashWord(i) % year10000 / millisPerDay * millisPerDay
		check(midnight)
		check(midnight - 1)
	}
	out := &value.Column{Type: value.Str, Words: make([]uint64, len(all))}
	require.NoError(t, timestamps(out, []*value.Column{{Words: all}}))
	for i, millis := range all {
		if want := string(appendTimestamp(nil, millis)); want != out.Span(i) {
			require.Equal(t, want, out.Span(i), millis)
		}
	}
}

func TestComponents(t *testing.T) {
	for millis, want := range map[uint64]string{
		0:              "1970 1 1 0 0 0 0",
		951868799999:   "2000 2 29 23 59 59 999",
		math.MaxUint64: "584556019 4 3 14 25 51 615",
	} {
		got, err := calltest.Of(Family(), "date_components").Try(value.OfU64(millis))
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(got, " "))
	}
}

func TestColumnsMixShortAndLongYears(t *testing.T) {
	calltest.Of(Family(), "to_timestamp").Agree(t,
		calltest.Column(100, func(i uint64) value.Value { return value.OfU64(simd.HashWord(i) >> (i % 32)) }))
}

func BenchmarkColumns(b *testing.B) {
	calltest.Of(Family(), "to_timestamp").Bench(b,
		calltest.Column(512, func(i uint64) value.Value { return value.OfU64(simd.HashWord(i) >> 23) }))
}
