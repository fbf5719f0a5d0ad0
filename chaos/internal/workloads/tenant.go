package workloads

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/chaos/internal/round"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/report"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// The phases. The daemon runs beside the others, and left and right run side by side after first.
const (
	daemon = "beat"
	first  = "first"
	left   = "left"
	right  = "right"
)

const scenarioSource = `
params: {adapter: ledger}
scenarios:
  default: [beat, first, {parallel: [left, right]}]
phases:
`

// phaseSource takes a name and more keys. A stanza's put gets a ticket, and its get hands that back.
const phaseSource = `
  %[1]s:
    %[2]s
    concurrency: "{width}"
    grace: 1h
    errors: "Fatal:stop;.*:ignore"
    bindings: "successes := successes + 1"
    ops:
      %[1]s_put: {stmt: "{cycle} {stamp}", capture: {ticket: /ticket}, result: "tickets := tickets + ticket"}
      %[1]s_get: {stmt: "{cycle} {stamp} {ticket}", if: ticket}
`

// ending is what befalls a workload.
type ending string

const (
	finished   ending = "left to finish"
	drained    ending = "drained"
	cancelled  ending = "cancelled"
	scopeEnded ending = "cut short by the end of its scope"
	failed     ending = "stopped by its error policy"
)

// tenant is one workload, beneath a scope of its own that the round may end.
type tenant struct {
	*host
	scope    *actors.Scope
	workload *workload.Workload
	ledger   *ledger
	ending   ending
	// stanzas has the length of each phase but the daemon.
	stanzas map[string]uint64
}

func newTenant(h *host, index int) (t *tenant, err error) {
	t = &tenant{
		host:    h,
		ending:  round.Pick(h.Rand, finished, finished, finished, drained, cancelled, scopeEnded, failed),
		stanzas: map[string]uint64{first: 1 + h.Rand.Uint64N(20), left: 20 + h.Rand.Uint64N(30), right: 20 + h.Rand.Uint64N(30)},
	}
	t.ledger = newLedger(h, index, t.ending == failed)
	if t.scope, err = h.scope.Child(fmt.Sprint("tenant", index), "const tenant := 1", h.Engine()); err != nil {
		return nil, err
	}
	var source strings.Builder
	source.WriteString(scenarioSource)
	fmt.Fprintf(&source, phaseSource, daemon, "daemon: true\n    rate: 1000")
	for _, name := range []string{first, left, right} {
		keys := fmt.Sprint("cycles: ", t.stanzas[name])
		if name == left || name == right && h.Rand.IntN(2) == 0 {
			keys += "\n    rate: \"{pace}\"\n    arrivals: " + round.Pick(h.Rand, "even", "poisson")
		}
		fmt.Fprintf(&source, phaseSource, name, keys)
	}
	t.workload, err = workload.Load("chaos.yaml", []byte(source.String()), workload.Options{Declarations: driver.Declarations(t.drivers())})
	return t, err
}

func (t *tenant) drivers() map[string]driver.Driver {
	return map[string]driver.Driver{"ledger": t.ledger}
}

// run runs the workload to its ending, and judges it.
func (t *tenant) run() {
	defer t.running.Add(-1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	drain, over := make(chan struct{}), make(chan struct{})
	var ender sync.WaitGroup
	defer ender.Wait()
	defer close(over)
	if end := map[ending]func(){
		drained:    func() { close(drain) },
		cancelled:  cancel,
		scopeEnded: func() { t.Expect(t.scope.End()); t.ledger.expectClosed("End") },
	}[t.ending]; end != nil {
		ender.Go(func() {
			select {
			case <-t.ledger.due:
				t.Injected(1)
				end()
			case <-over:
			}
		})
	}

	var result *report.Report
	run, err := t.scope.StartWorkload(ctx, "run", actors.Load{Workload: t.workload, Drivers: t.drivers(), Drain: drain})
	if err == nil {
		result, err = run.Wait()
	}
	t.ledger.expectClosed("Wait")
	t.expectOutcome(err)
	if result != nil {
		t.judge(result, err)
	}
}

// expectOutcome allows only the error that the ending gives. Any ending may come too late to give one, but for a fatal error.
func (t *tenant) expectOutcome(err error) {
	switch {
	case t.ending == cancelled:
		t.Expect(err, context.Canceled)
	case t.ending == scopeEnded:
		t.Expect(err, scopetree.ErrEnded)
	case t.ledger.gaveFatal && !errors.Is(err, errFatal):
		t.Broke(reportIsTrue, "an op failed under the policy stop, but the run's error is: %v", err)
	case !t.ledger.gaveFatal:
		t.Expect(err)
	}
}
