package simd

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel/internal/value"
)

func TestMarkSetsJustItsRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for rows := range 100 {
		for truth := range byte(2) {
			conditions, want := make([]uint64, rows), bytes.Repeat([]byte{7}, rows+16)
			got := bytes.Clone(want)
			for i := range conditions {
				conditions[i] = r.Uint64N(2) << r.IntN(64)
				want[i] = byte(value.Bit((conditions[i] != 0) == (truth == 1)))
			}
			Mark(got[:rows], conditions, truth)
			require.Equal(t, want, got)
		}
	}
}

func TestClearMarkedKeepsTheOtherWords(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for rows := range 100 {
		marks, got, want := make([]byte, rows+8), make([]uint64, rows+8), make([]uint64, rows+8)
		for i := range got {
			if marks[i], got[i] = byte(r.IntN(3)), r.Uint64(); marks[i] == 0 || i >= rows {
				want[i] = got[i]
			}
		}
		ClearMarked(got, marks[:rows])
		require.Equal(t, want, got)
	}
}
