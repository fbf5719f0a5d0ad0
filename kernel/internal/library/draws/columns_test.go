package draws

import (
	"testing"

	"github.com/pdrun/pdrun/kernel/internal/library/calltest"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestColumnsEqualTheScalarBodies(t *testing.T) {
	const rows = 2003
	inputs := calltest.Column(rows, value.OfU64)
	for name, calls := range map[string][][]float64{
		"lognormal": {{3, 0.5}, {0, 0}, {700, 50}},
		"gamma":     {{1, 1}, {2, 1.5}, {0.5, 1}, {1e300, 1e300}},
		"beta":      {{1, 1}, {2, 5}, {0.5, 3}, {1e300, 1}},
		"poisson":   {{0}, {1e-30}, {0.3}, {4}, {9.99}, {10}},
	} {
		for _, parameters := range calls {
			in := []*value.Column{inputs}
			for _, p := range parameters {
				c := value.NewColumn(value.F64, rows)
				c.Repeat(value.OfF64(p), rows)
				in = append(in, c)
			}
			calltest.Of(Family(), name).Agree(t, in...)
		}
	}
}
