package meter

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestWorkersSendEachValueOfAGaugeOnce(t *testing.T) {
	of := []plan.Gauge{{Name: plan.Recall, Kind: plan.Score}}
	spec := Spec{Phase: &plan.Phase{Ops: []*plan.Op{{Name: "o", Gauges: of}}}}
	coordinator, cycle := New(spec, nil), uint64(0)
	for _, values := range [][]float64{{1, 1, 1}, {0}} {
		worker := New(spec, nil)
		for _, v := range values {
			cycle++
			worker.Shard(0).RecordGauges(0, of, []float64{v}, cycle)
			for range 2 {
				require.NoError(t, coordinator.Merge(worker.Drain()))
			}
		}
	}
	assert.Equal(t, []report.Gauge{{Name: "recall", Kind: "score", Count: 4, Sum: 3, Max: 1, LastCycle: 4, Bins: report.Bins{0: 1, 1: 3}}},
		coordinator.Finish(time.Second, true).Ops[0].Gauges)
}
