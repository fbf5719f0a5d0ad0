package kernel_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/kernel"
)

var ladderSum uint64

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
		row := st.NewRow()
		var fields [4]kernel.Field[uint64]
		for i, out := range outs {
			fields[i], err = kernel.FieldOf[uint64](row, out.Wire().Name)
			require.NoError(b, err)
		}
		b.Run(engine.String()+"/Row", func(b *testing.B) {
			for cycle := range uint64(b.N) {
				if err := row.At(cycle); err != nil {
					b.Fatal(err)
				}
				ladderSum += fields[0].Get() + fields[1].Get() + fields[2].Get() + fields[3].Get()
			}
		})
		b.Run(engine.String()+"/Output", func(b *testing.B) {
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
