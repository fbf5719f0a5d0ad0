package load

import (
	"github.com/pdrun/pdrun/actors/internal/ops"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// recordGauges records those of the op in hand, which has ended with a failure or without.
func (w *worker) recordGauges(failure *driver.Error) {
	if values := w.fiber.Readings(failure); len(values) > 0 {
		t := &w.turn
		w.shard.RecordGauges(t.slot, w.job.phase.Plan.Ops[t.slot].Gauges, values, t.cycle)
	}
}

// RecordGauges evaluates the phase's own gauges, after Close. A worker leaves that to the coordinator.
func (j *Job) RecordGauges() error {
	p := &j.phase
	if p.Gauges == nil || p.Units != nil || p.DryRun != nil || p.OnlyCycle != nil || !isClosed(j.ready) {
		return nil
	}
	wires := j.figureWires()
	wires[plan.PhaseStart] = uint64(max(j.began.UnixMilli(), 0))
	values, labels, err := ops.ReadPhaseGauges(p.Plan.Gauges, p.Gauges, wires)
	if err == nil {
		j.meter.RecordGauges(values, labels)
	}
	return err
}
