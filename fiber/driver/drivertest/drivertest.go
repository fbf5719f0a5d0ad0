// Package drivertest holds a driver to the rules that a run counts on: cancellation, timeouts, closing, leaks, and use
// from many fibers.
//
// A test starts a server, describes the driver and a few ops in a [Config], and calls [Check]. docs/chaos.md lists the rules.
package drivertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Config is a driver, and what [Check] needs to try it. Driver and Op are required, and each other field adds checks.
//
// An op is written as in a workload file, on one line, such as `{uri: "/items/{token}"}`. Each of its holes gets a
// token: a text of letters and digits that is new for each call.
type Config struct {
	Driver driver.Driver
	// Settings are those of every op.
	Settings map[string]string
	// Op succeeds. Echoes says that its reply holds its token.
	Op     string
	Echoes bool
	// SlowOp gets no answer until it is given up, and FailingOp is refused by the server.
	SlowOp, FailingOp string
	// Unreachable has the settings that take the place of some of Settings to name a server that is down.
	Unreachable map[string]string
	// Received lists the tokens of all the calls of Op that the server has got, with any repeats.
	Received func() ([]string, error)
	// Connections counts those that the server has open.
	Connections func() (int, error)
	// Patience is how long to wait for what should happen soon. It is 10s if it is 0.
	Patience time.Duration
}

// Check tries each rule in turn, and gives an error that names the first that the driver breaks. It looks for leaks among
// all the goroutines of the process, so no other test may run beside it.
func Check(ctx context.Context, c Config) error {
	if c.Driver == nil || c.Op == "" {
		return errors.New("drivertest.Config needs a Driver and an Op")
	}
	c.Patience = cmp.Or(c.Patience, 10*time.Second)
	ops, err := c.loadOps()
	if err != nil {
		return err
	}
	for _, r := range rules() {
		if err := try(ctx, c, ops, r); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return ctx.Err()
}

// subjectOps are those of a Config. One that it does not give is nil.
type subjectOps struct {
	quick, slow, timed, failing, unreachable *workload.Op
	// hasty is Op with ever longer timeouts, so that some end between its request and its reply.
	hasty []*workload.Op
}

func (c Config) loadOps() (ops subjectOps, err error) {
	load := func(field, source string, settings map[string]string) (op *workload.Op) {
		if source != "" && err == nil {
			if op, err = c.loadOp(source, settings); err != nil {
				err = fmt.Errorf("drivertest.Config: %s: %w", field, err)
			}
		}
		return op
	}
	ops.quick, ops.failing = load("Op", c.Op, nil), load("FailingOp", c.FailingOp, nil)
	if slices.Contains(driver.DeclarationOf(c.Driver).Settings, "timeout") {
		// A timeout must not end the op in place of a context that the driver ignores.
		ops.slow = load("SlowOp", c.SlowOp, map[string]string{"timeout": (3 * c.Patience).String()})
		ops.timed = load("SlowOp", c.SlowOp, map[string]string{"timeout": inFlight.String()})
		for timeout := time.Microsecond; c.Echoes && err == nil && timeout < inFlight; timeout += timeout / 2 {
			hasty := *ops.quick
			hasty.Settings = maps.Clone(hasty.Settings)
			hasty.Settings["timeout"] = timeout.String()
			ops.hasty = append(ops.hasty, &hasty)
		}
	} else {
		ops.slow = load("SlowOp", c.SlowOp, nil)
	}
	if c.Unreachable != nil {
		ops.unreachable = load("Unreachable", c.Op, c.Unreachable)
	}
	return ops, err
}

func (c Config) loadOp(fields string, settings map[string]string) (*workload.Op, error) {
	source := "params: {adapter: subject}\nbindings: 'token := \"t{cycle}\"'\nops:\n  only: " + fields + "\n"
	drivers := map[string]driver.Driver{"subject": c.Driver}
	w, err := workload.Load("op.yaml", []byte(source), workload.Options{Declarations: driver.Declarations(drivers)})
	if err != nil {
		return nil, err
	}
	p, err := w.Plan(plan.Host{})
	if err != nil {
		return nil, err
	}
	op := p.Root.Children[0].Phase.Ops[0]
	op.Settings = map[string]string{}
	maps.Copy(op.Settings, c.Settings)
	maps.Copy(op.Settings, settings)
	return op, nil
}

// try holds the driver to one rule within a run of its own, and then sees what that has left behind.
func try(ctx context.Context, c Config, ops subjectOps, r rule) error {
	before, err := takeBaseline(c)
	if err != nil {
		return err
	}
	t := &trial{Config: c, ops: ops}
	end := func(bool) error { return nil }
	if starter, ok := c.Driver.(driver.RunStarter); ok {
		t.Driver, end = starter.StartRun()
	}
	runCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	broken := r.check(runCtx, t)
	closing := errors.Join(t.closeAll(), t.soon("the end of the run", func() error { return end(broken == nil) }))
	if broken != nil {
		return fmt.Errorf("%s: %w", r.name, broken)
	}
	if closing != nil {
		return fmt.Errorf("closing, after the check of %s: %w", r.name, closing)
	}
	if err := t.eventually(ctx, t.delivered); err != nil {
		return fmt.Errorf("delivery, after the check of %s: %w", r.name, err)
	}
	if err := t.eventually(ctx, before.restored); err != nil {
		return fmt.Errorf("leaks, after the check of %s: %w", r.name, err)
	}
	return nil
}
