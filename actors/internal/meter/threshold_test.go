package meter_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestAnyPercentileAndInclusiveLimits(t *testing.T) {
	const us = time.Microsecond // Times this short are exact in the histogram.
	for _, c := range []struct {
		rule     plan.Threshold
		held     bool
		measured float64
	}{
		{plan.Threshold{Percentile: 95, Limit: 0.95}, false, 0.95},
		{plan.Threshold{Percentile: 95, Limit: 0.95, OrEqual: true}, true, 0.95},
		{plan.Threshold{Percentile: 99.5, Limit: 0.99, OrEqual: true}, false, 0.995},
		{plan.Threshold{Percentile: 0.01, Limit: 1}, true, 0.005},
		{plan.Threshold{Metric: plan.ServiceTime, Percentile: 75, Limit: 1}, true, 0.15},
		{plan.Threshold{Metric: plan.ErrorCount, OrEqual: true}, true, 0},
		{plan.Threshold{Metric: plan.AchievedRate, Limit: 200, Above: true, OrEqual: true}, true, 200},
		{plan.Threshold{Metric: plan.AchievedRate, Limit: 201, Above: true, OrEqual: true}, false, 200},
	} {
		s := spec("op")
		s.Phase.Thresholds = []plan.Threshold{c.rule}
		m := meter.New(s, nil)
		for i := range time.Duration(200) {
			record(m, 0, 1, 5*(i+1)*us, (i+1)*us)
		}
		v := m.Finish(time.Second, true).Thresholds[0]
		assert.Equal(t, c.held, v.Held, "%+v", c.rule)
		assert.Equal(t, &c.measured, v.Measured, "%+v", c.rule)
	}
}
