package library

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestEveryVectorTypeCompares(t *testing.T) {
	for vec := value.VecF16; vec <= value.VecI64; vec++ {
		step := Lookup("vec_eq_"+vec.Elem().String()).Body.Bind([]fn.Slot{0, 1}, []fn.Slot{2})
		for other, want := range map[string]uint64{"12345678": 1, "12345679": 0, "": 0} {
			f := fn.NewFrame(3)
			f.Spans[0], f.Spans[1] = "12345678", other
			require.NoError(t, step(&f))
			assert.Equal(t, want, f.Words[2], "%s and %q", vec, other)
		}
	}
}
