package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// loadRows measure the load engine by itself, with a driver that does nothing.
func loadRows() group {
	const floor = 1e9 / 2_000_000 // ns for each op, at two million a second
	return group{"load", []row{{
		name: "idle-driver", work: "an op that does nothing, timing included / 2M a second", unit: "ns/op",
		target: target{atMost: 1}, runs: 5,
		prepare: func(*builder) (sample, sample, error) {
			return func() (float64, error) {
				began := time.Now()
				_, err := runIdle(2_000_000)
				return float64(time.Since(began)) / 2_000_000, err
			}, func() (float64, error) { return floor, nil }, nil
		},
	}, {
		name: "load-memory", work: "live heap at the end of 20M ops / 2M", unit: "kB", target: target{atMost: 1.1}, runs: 1,
		prepare: func(*builder) (sample, sample, error) {
			return func() (float64, error) { return runIdle(20_000_000) }, func() (float64, error) { return runIdle(2_000_000) }, nil
		},
	}}}
}

// idle notes the live heap when its session closes, while the phase still holds all that it has recorded.
type idle struct{ heapKB float64 }

func (d *idle) Open(context.Context, []*workload.Op) (driver.Session, error) { return d, nil }

func (*idle) Do(context.Context, int, []kernel.Value) (driver.Reply, error) {
	return driver.Reply{}, nil
}

func (d *idle) Close() error {
	if d.heapKB == 0 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		d.heapKB = float64(stats.HeapAlloc) / 1000
	}
	return nil
}

func runIdle(ops int) (heapKB float64, err error) {
	source := fmt.Sprintf("phases:\n  p: {adapter: idle, cycles: %d, ops: {get: {key: '{hash(cycle) %% 1000}'}}}", ops)
	w, err := workload.Load("idle.yaml", []byte(source), workload.Options{Adapters: map[string][]string{"idle": nil}})
	if err != nil {
		return 0, err
	}
	r, err := actors.Start(nil)
	if err != nil {
		return 0, err
	}
	d := &idle{}
	_, err = r.RunWorkload(context.Background(), actors.Load{Workload: w, Drivers: map[string]driver.Driver{"idle": d}})
	return d.heapKB, errors.Join(err, r.Close())
}
