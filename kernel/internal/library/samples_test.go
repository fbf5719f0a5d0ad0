package library

import (
	"maps"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

// sample is one way to call a function.
type sample struct {
	consts []value.Value
	// wires are the types of the wire arguments, where the signature leaves them open.
	wires []value.Type
	// below, if set, bounds the word arguments: for sizes, and for functions that refuse most words.
	below uint64
	// refusal, if set, is part of the error with which Build must refuse the constants.
	refusal string
}

// samples are by function name. Each family has them in a file of its own, listed in allSamples.
type samples map[string][]sample

func allSamples() samples {
	all := samples{}
	for _, family := range []samples{
		arithSamples(), compareSamples(), floatsSamples(), hashingSamples(), permuteSamples(), noiseSamples(),
		vectorsSamples(), textSamples(), weightedSamples(), binarySamples(), jsonSamples(), patternSamples(),
		registersSamples(), partitionsSamples(), realdataSamples(), filesSamples(), encodingSamples(), mathsSamples(),
		convertSamples(), ambientSamples(), diagnosticSamples(), datetimeSamples(), datasetsSamples(),
	} {
		maps.Copy(all, family)
	}
	return all
}

// with makes a sample of constants: an int or uint64 is a u64, a float64 an f64, and a string a str.
func with(consts ...any) (s sample) {
	for _, c := range consts {
		switch c := c.(type) {
		case int:
			s.consts = append(s.consts, value.OfU64(uint64(c)))
		case uint64:
			s.consts = append(s.consts, value.OfU64(c))
		case float64:
			s.consts = append(s.consts, value.OfF64(c))
		case string:
			s.consts = append(s.consts, value.OfStr(c))
		}
	}
	return s
}

func (s sample) on(wires ...value.Type) sample { s.wires = wires; return s }

func (s sample) small(below uint64) sample { s.below = below; return s }

func (s sample) refused(cause string) sample { s.refusal = cause; return s }
