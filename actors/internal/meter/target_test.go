package meter_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pdrun/pdrun/actors/internal/meter"
	"github.com/pdrun/pdrun/actors/internal/pace"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

func TestTheTimelineKeepsRatesThatThePacerForgets(t *testing.T) {
	s := spec("get")
	s.Schedule = plan.Schedule{Rate: 10, Concurrency: 1, Warmup: time.Second, Duration: 6 * time.Second}
	m, pacer := meter.New(s, nil), pace.New(s.Schedule)
	change := func(elapsed time.Duration, rates plan.Profile, next uint64) {
		pacer = pacer.WithRates(time.Second+elapsed, rates, next, next)
		m.SetPacer(pacer)
	}
	m.Tick(time.Second)
	change(1500*ms, plan.Profile{{Value: 100}}, 25)
	m.Tick(2 * time.Second)
	change(2*time.Second, plan.Profile{{At: 3 * time.Second}, {At: 5 * time.Second, Value: 400}}, 75)
	m.Tick(3 * time.Second)
	m.Tick(4 * time.Second)
	change(4*time.Second, nil, 475)
	m.Tick(5 * time.Second)
	change(5*time.Second, plan.Profile{{Value: 7}}, 9000)
	m.Tick(6 * time.Second)
	var targets []float64
	for _, i := range m.Finish(7*time.Second, true).Timeline {
		targets = append(targets, i.TargetRate)
	}
	assert.Equal(t, []float64{10, 55, 100, 300, 0, 7, 0}, targets)
}

func TestACountedPhaseThatFallsBehindKeepsItsTarget(t *testing.T) {
	for _, ran := range []int{200, 120} {
		s := spec("get")
		s.Schedule = plan.Schedule{Rate: 50, Concurrency: 1, Ops: 200, Counted: true}
		m := meter.New(s, nil)
		m.SetPacer(pace.New(s.Schedule).WithRates(time.Second, plan.Profile{{Value: 150}}, 0, 50))
		record(m, 0, ran, ms, ms)
		p := m.Finish(10*time.Second, ran == 200)
		assert.True(t, p.Behind)
		assert.InEpsilon(t, 100, p.TargetRate, 0.01, "200 ops were due in 2s")
		assert.InDelta(t, float64(ran)/10, p.AchievedRate, 1e-9)
	}
}
