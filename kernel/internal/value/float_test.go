package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestF32TiesRoundAwayFromZero(t *testing.T) {
	for want, x := range map[string]float64{
		"64901.813": 64901.8125, "-64901.813": -64901.8125, "64901.938": 64901.9375, "0.125": 0.125, "1.2": float64(float32(1.2)),
	} {
		assert.Equal(t, want, string(AppendFloat(nil, x, 32)))
		assert.Equal(t, "0."+want, string(AppendShortest([]byte("0."), x, 32)))
	}
}
