package draws

import (
	"math"

	"github.com/pdrun/pdrun/kernel/internal/libm"
	"github.com/pdrun/pdrun/kernel/internal/simd"
)

// maxTries bounds each loop of rejections. A try succeeds more than half the time, so no input is expected to reach it.
const maxTries = 128

// law keeps apart the draws that different functions make from one input.
type law uint64

const (
	lognormalLaw law = iota + 1
	poissonLaw
	binomialLaw
	gammaLaw
	betaLaw
	walkLaw
)

// stream is the state of SplitMix64.
type stream uint64

func newStream(input uint64, l law) stream {
	return stream(simd.XXH3Word(simd.XXH3Word(input) + uint64(l)))
}

// uniform lies strictly between 0 and 1.
func (s *stream) uniform() float64 {
	*s += simd.Golden
	return float64(float64(int64(simd.HashWord(uint64(*s))>>11|1)) * 0x1p-53)
}

// normal uses Marsaglia's polar method.
func (s *stream) normal() float64 {
	for range maxTries {
		x, y := s.uniform()-0.5, s.uniform()-0.5
		if r := float64(x*x) + float64(y*y); r < 0.25 {
			return float64(x * math.Sqrt(-2*libm.Log(4*r)/r))
		}
	}
	return 0
}
