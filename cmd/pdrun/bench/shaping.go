package main

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// shapingRows measure how closely the requests that reach a server follow the rate that is asked for.
func shapingRows() group {
	against := func(ours sample, limit float64) func(*builder) (sample, sample, error) {
		return func(*builder) (sample, sample, error) {
			return ours, func() (float64, error) { return limit, nil }, nil
		}
	}
	return group{"shaping", []row{{
		name: "ramp", work: "0 to 5,000 ops/s in 10 s, the worst second's error / 2%", unit: "%",
		target: target{atMost: 1}, runs: 3, prepare: against(rampError, 2),
	}, {
		name: "write-to-rate", work: "from a write to the new rate, the slowest of 20 / 100 ms", unit: "ms",
		target: target{atMost: 1}, runs: 3, prepare: against(slowestWrite, 100),
	}}}
}

// arrivals is a server's record of when each request came.
type arrivals struct {
	mu    sync.Mutex
	times []time.Time
}

func (a *arrivals) ServeHTTP(http.ResponseWriter, *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.times = append(a.times, time.Now())
}

func (a *arrivals) since(t time.Time) []time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	first, _ := slices.BinarySearchFunc(a.times, t, time.Time.Compare)
	return slices.Clone(a.times[first:])
}

// serve runs a phase "p" with the given keys against a loopback server, and calls steer while it runs.
func (a *arrivals) serve(keys string, steer func(*actors.Run) error) (err error) {
	server := httptest.NewServer(a)
	defer server.Close()
	drivers := map[string]driver.Driver{"http": httpdriver.New()}
	w, err := workload.Load("shaping.yaml", []byte("phases: {p: {adapter: http, concurrency: 32, "+keys+", ops: {get: {uri: /}}}}"),
		workload.Options{Overrides: map[string]string{"base_url": server.URL}, Adapters: driver.Adapters(drivers)})
	if err != nil {
		return err
	}
	r, err := actors.Start(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	run, err := r.Root().StartWorkload(context.Background(), "shaping", actors.Load{Workload: w, Drivers: drivers})
	if err != nil {
		return err
	}
	if err := steer(run); err != nil {
		return err
	}
	_, err = run.Wait()
	return err
}

// rampError is the largest difference between a second's count and the area under the rate, in percent of that area.
func rampError() (worst float64, err error) {
	var a arrivals
	if err := a.serve("stages: [{duration: 10s, rate: 5000}]", func(*actors.Run) error { return nil }); err != nil {
		return 0, err
	}
	var counts [10]float64
	for _, t := range a.times {
		if second := int(t.Sub(a.times[0]) / time.Second); second < len(counts) { // The first op is due as the ramp starts.
			counts[second]++
		}
	}
	for second, count := range counts {
		area := 500 * (float64(second) + 0.5)
		worst = max(worst, 100*math.Abs(count-area)/area)
	}
	return worst, nil
}

// slowestWrite is the longest time, in milliseconds, from raising a rate of 1 to 2,000 until five more requests have come.
func slowestWrite() (slowest float64, err error) {
	const writes, requests, settle = 20, 5, 150 * time.Millisecond
	var a arrivals
	err = a.serve("rate: 1, duration: 1h", func(run *actors.Run) error {
		defer run.Drain()
		phase, err := run.Scope().Find("p")
		if err != nil {
			return err
		}
		for range writes {
			time.Sleep(settle)
			written := time.Now()
			if err := phase.SetWire("target_rate", 2000); err != nil {
				return err
			}
			for len(a.since(written)) < requests {
				if time.Sleep(10 * time.Millisecond); time.Since(written) > time.Minute {
					return errors.New("the requests have stopped")
				}
			}
			slowest = max(slowest, a.since(written)[requests-1].Sub(written).Seconds()*1000)
			if err := phase.SetWire("target_rate", 1); err != nil {
				return err
			}
		}
		return nil
	})
	return slowest, err
}
