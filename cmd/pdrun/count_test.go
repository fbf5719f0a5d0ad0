package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]uint64{
		"0": 0, "010": 10, "1_000": 1000, "2.5K": 2500, "1.1k": 1100, "10M": 1e7, "3g": 3e9, "1T": 1e12, "1P": 1e15,
		"1Ki": 1024, "1mi": 1 << 20, "0.5Gi": 1 << 29, "1e6": 1e6, "18446744073709551615": math.MaxUint64,
	} {
		c := count{limit: math.MaxUint64}
		require.NoError(t, c.Set(text), text)
		assert.Equal(t, want, c.n, text)
	}
	for text, want := range map[string]string{
		"": "want a count", "-1": "want a count", "K": "want a count", "1,000": "want a count", "1X": "want a count",
		"1\u212a": "want a count", "1.5": "whole", "1.0001K": "whole", "10m": "write 10M",
		"18446744073709551616": "limit", "20000P": "limit",
	} {
		c := count{limit: math.MaxUint64}
		assert.ErrorContains(t, c.Set(text), want, text)
	}
}
