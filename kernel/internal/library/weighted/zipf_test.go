package weighted

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIntegratedQuantilesMatchSummedOnes(t *testing.T) {
	for _, law := range []powerLaw{-1.5, 0.3, 0.99, 1, 1.1, 3} {
		want, wantTotal := law.summedQuantiles(50_000)
		got, gotTotal := law.integratedQuantiles(50_000)
		assert.InEpsilon(t, wantTotal, gotTotal, 1e-12, law)
		assert.Equal(t, want[:intervals], got[:intervals], law)
	}
}
