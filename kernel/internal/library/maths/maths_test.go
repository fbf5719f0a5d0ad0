package maths_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/library/maths"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// The margins lie on either side of where Polydat's answer changes.
func TestIsStable(t *testing.T) {
	for _, c := range []struct {
		samples        []float64
		margin         float64
		needed         uint64
		median, stable string
	}{
		{[]float64{10, 2, 4, 1}, 1.164, 4, "3.0", "1"},
		{[]float64{10, 2, 4, 1}, 1.163, 4, "3.0", "0"},
		{[]float64{10, 2, 4, 1}, 1.164, 5, "3.0", "0"},
		{[]float64{0.1, 0.2, 0.4}, 0.125, 1, "0.2", "1"},
		{[]float64{0.1, 0.2, 0.4}, 0.124, 1, "0.2", "0"},
		{[]float64{-5, -7, -20}, 0.951, 1, "-7.0", "1"},
		{[]float64{3, 3}, 0, 2, "3.0", "1"},
		{nil, 1, 0, "0.0", "0"},
	} {
		span, lanes := value.AppendLanes[float64](nil, len(c.samples))
		copy(lanes, c.samples)
		call := calltest.Of(maths.Family(), "is_stable", value.OfF64(c.margin), value.OfU64(c.needed))
		got, err := call.Try(value.Value{Type: value.VecF64, Span: string(span)})
		require.NoError(t, err)
		assert.Equal(t, []string{c.median, c.stable}, got, "%+v", c)
	}
}
