package numeral_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/link/numeral"
)

func TestCount(t *testing.T) {
	for text, want := range map[string]uint64{
		"0": 0, "010": 10, "1_000": 1000, "2.5K": 2500, "1.1k": 1100, "10M": 1e7, "3g": 3e9, "1T": 1e12, "1P": 1e15,
		"2B": 2e9, "9007199254740993e1": 90071992547409930,
		"1Ki": 1024, "1mi": 1 << 20, "0.5Gi": 1 << 29, "1e6": 1e6, "18446744073709551615": math.MaxUint64,
	} {
		n, err := numeral.ParseCount(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, n, text)
	}
	for text, want := range map[string]string{
		"": "want a count", "-1": "want a count", "K": "want a count", "1,000": "want a count", "1X": "want a count",
		"1\u212a": "want a count", "1.5": "whole", "1.0001K": "whole", "10m": "write 10M", "5u": "want a count",
		"18446744073709551616": "limit", "20000P": "limit",
	} {
		_, err := numeral.ParseCount(text)
		assert.ErrorContains(t, err, want, text)
	}
}
