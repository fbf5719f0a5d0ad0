package parquet

import (
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/pdrun/pdrun/kernel"
)

// maxBound is the longest minimum or maximum that goes into the footer.
const maxBound = 128

// isNaN finds a value that costs its chunk its bounds. Beside one, parquet-go can miss the true minimum of a dictionary,
// and even true bounds make DuckDB, which ranks NaN above all, skip rows.
func isNaN(v pq.Value) bool {
	return v.Kind() == pq.Double && math.IsNaN(v.Double()) || v.Kind() == pq.Float && math.IsNaN(float64(v.Float()))
}

// bounds is a copy of the minimum and maximum that parquet-go found, as the footer may hold them, or else nil.
func bounds(t kernel.Type, s *format.Statistics) (low, high []byte) {
	// An f16 is bytes to parquet-go, which so would order it wrongly.
	if t == kernel.F16 || max(len(s.MinValue), len(s.MaxValue)) > maxBound {
		return nil, nil
	}
	low, high = slices.Clone(s.MinValue), slices.Clone(s.MaxValue)
	if t == kernel.F32 || t == kernel.F64 { // The format wants -0 as a minimum, and +0 as a maximum.
		signZero(low, signBit)
		signZero(high, 0)
	}
	return low, high
}

// signBit is in the last byte of a little-endian float.
const signBit = 0x80

func signZero(float []byte, sign byte) {
	last := len(float) - 1
	if last > 0 && float[last]&^signBit == 0 && slices.Max(float[:last]) == 0 {
		float[last] = sign
	}
}
