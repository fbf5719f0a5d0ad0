package value

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"
)

func TestF32TiesRoundAwayFromZero(t *testing.T) {
	for want, x := range map[string]float64{
		"64901.813": 64901.8125, "-64901.813": -64901.8125, "64901.938": 64901.9375, "0.125": 0.125, "1.2": float64(float32(1.2)),
	} {
		assert.Equal(t, want, string(AppendFloat(nil, x, 32)))
		assert.Equal(t, "0."+want, string(appendShortest([]byte("0."), x, 32)))
	}
}

func TestEveryF16ShowsDigitsThatReadBackAsIt(t *testing.T) {
	for word := range uint64(0x7C00) {
		shown := Value{Type: F16, Word: word}.Shown()
		if !assert.Equal(t, word, uint64(float16.Fromfloat32(float32(shown)).Bits())) {
			return
		}
	}
	assert.Equal(t, "0.3333", Value{Type: F16, Word: 0x3555}.String())
	assert.Equal(t, "null", string(AppendJSON(nil, Value{Type: F16, Word: 0x7C00})))
}
