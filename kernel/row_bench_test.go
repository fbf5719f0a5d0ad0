package kernel_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

func BenchmarkLadderRow(b *testing.B) {
	src, err := os.ReadFile("../testdata/bench/ladder.polydat")
	require.NoError(b, err)
	for _, engine := range []kernel.Engine{kernel.Interpreter, kernel.Closure, kernel.Native} {
		p, st := started(b, string(src), kernel.WithEngine(engine))
		var outs [4]kernel.Output[uint64]
		for i, name := range []string{"account_id", "shard", "payload_class", "event_token"} {
			outs[i], err = kernel.OutputOf[uint64](p, name)
			require.NoError(b, err)
		}
		b.Run(engine.String(), func(b *testing.B) {
			for cycle := range uint64(b.N) {
				st.SetInputs(cycle)
				for i := range outs {
					if _, err := outs[i].Pull(st); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
