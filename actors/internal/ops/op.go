// Package ops runs the program of an op: it binds the values that a driver sends, and takes in the reply.
package ops

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pdrun/pdrun/cellbus/counters"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

type output = kernel.Output[kernel.Value]

// Program is an op's scope, with its wires resolved.
type Program struct {
	Plan  *workload.Op
	Scope *scopetree.Scope

	holes                    []output
	condition, delay, verify *output
	// reads and results name the captures that the op reads, and those that its result binds.
	reads, results []string
	// shared has the types of the captured wires that are shared cells.
	shared                map[string]kernel.Type
	readsReply, readsBody bool
	// judging keeps another fiber from committing the op between a verdict on a shared wire and the write that it allows.
	judging sync.Mutex
}

// New resolves the wires of an op's scope. Its error may be a [*driver.FieldError].
func New(plan *workload.Op, scope *scopetree.Scope) (*Program, error) {
	p := scope.Program()
	op := &Program{
		Plan: plan, Scope: scope, shared: map[string]kernel.Type{},
		condition: wire(p, workload.ConditionWire), delay: wire(p, workload.DelayWire), verify: wire(p, workload.VerifyWire),
		readsReply: plan.Result.Value != "" || plan.Verify.Value != "",
		readsBody:  strings.Contains(plan.Result.Value+plan.Verify.Value, "body"),
	}
	for i := range plan.Holes {
		op.holes = append(op.holes, *wire(p, workload.HoleWire(i)))
	}
	for _, w := range p.Wires() {
		if name, ok := strings.CutPrefix(w.Name, stanza.CapturePrefix); ok {
			op.reads = append(op.reads, name)
		} else if name, ok := strings.CutPrefix(w.Name, stanza.ResultPrefix); ok {
			op.results = append(op.results, name)
		}
	}
	for _, c := range plan.Captures {
		switch w, ok := scope.Lookup(c.Wire); {
		case ok && w.Kind == kernel.Shared:
			op.shared[c.Wire] = w.Type
		case ok && (w.Kind == kernel.Const || w.Kind == kernel.Computed || w.Kind == kernel.Coordinate):
			return nil, &driver.FieldError{Offset: c.Offset, Err: fmt.Errorf(
				"%w: cannot capture into '%s', which is a %s wire; use another name, or declare it shared", kernel.ErrReadOnly, c.Wire, w.Kind)}
		}
	}
	return op, nil
}

func wire(p *kernel.Program, name string) *output {
	out, err := kernel.OutputOf[kernel.Value](p, name)
	if err != nil {
		return nil
	}
	return &out
}

// ReadsCaptures reports whether the op needs earlier ops of its stanza.
func (op *Program) ReadsCaptures() bool { return len(op.reads) > 0 }

// WritesShared reports whether a success of the op writes a shared wire.
func (op *Program) WritesShared() bool {
	return len(op.shared) > 0 || link.WritesThrough(op.Scope.Program())
}

// SharesReply reports whether the op may put part of its reply in a shared wire, as a login does.
func (op *Program) SharesReply() bool {
	return len(op.shared) > 0 || op.Plan.Result.Value != "" && link.WritesThrough(op.Scope.Program())
}

// Feeds reports whether the op captures something that the other reads.
func (op *Program) Feeds(other *Program) bool {
	return slices.ContainsFunc(other.reads, func(name string) bool {
		return slices.Contains(op.results, name) ||
			slices.ContainsFunc(op.Plan.Captures, func(c workload.Capture) bool { return c.Wire == name })
	})
}

// State is an op in one fiber.
type State struct {
	*Program
	state *kernel.PolydatState
	args  []kernel.Value
	// unset has the value of each wire in reads before anything is captured, and taken and bound those of the last reply's
	// captures and results.
	unset, taken, bound []kernel.Value
	// uncaptured has the wires in reads for which the stanza has no value.
	uncaptured []string
}

// NewState makes the state of one fiber.
func (op *Program) NewState(lane counters.Lane) (*State, error) {
	st, err := op.Scope.NewLaneState(lane)
	b := &State{Program: op, state: st, unset: make([]kernel.Value, len(op.reads))}
	for i := 0; i < len(op.reads) && err == nil; i++ {
		b.unset[i], err = st.Pull(stanza.CapturePrefix + op.reads[i])
	}
	return b, err
}

// Args are the values of the holes, as of the last Bind.
func (b *State) Args() []kernel.Value { return b.args }

// Bind evaluates an op for some cycles: how many are skipped, its delay, and the values of its holes.
func (b *State) Bind(cycle, rows uint64, captures *Captures) (skipped uint64, delay time.Duration, _ *driver.Error) {
	err := b.recall(captures.values)
	b.args, skipped = b.args[:0], rows
	for row := uint64(0); row < rows && err == nil; row++ {
		b.state.SetCycle(cycle + row)
		var holds bool
		if holds, err = b.holds(b.condition); !holds {
			continue
		}
		skipped--
		for i := 0; i < len(b.holes) && err == nil; i++ {
			var v kernel.Value
			v, err = b.holes[i].Pull(b.state)
			b.args = append(b.args, v)
		}
	}
	if err == nil && skipped < rows && b.delay != nil {
		delay, err = b.pause()
	}
	if err != nil {
		return 0, 0, &driver.Error{Name: "BindError", Err: err}
	}
	return skipped, delay, nil
}

func (b *State) recall(captured map[string]kernel.Value) error {
	b.uncaptured = b.uncaptured[:0]
	for i, name := range b.reads {
		v, ok := captured[name]
		if !ok {
			if v = b.unset[i]; v.IsNone() {
				b.uncaptured = append(b.uncaptured, name)
			}
		}
		if err := b.state.SetWire(stanza.CapturePrefix+name, v); err != nil {
			return err
		}
	}
	return nil
}

func (b *State) holds(condition *output) (bool, error) {
	if condition == nil {
		return true, nil
	}
	v, err := condition.Pull(b.state)
	return workload.Holds(v), err
}

// pause reads the delay: an integer is nanoseconds, and a float milliseconds.
func (b *State) pause() (time.Duration, error) {
	v, err := b.delay.Pull(b.state)
	if err != nil || v.IsNone() {
		return 0, err
	}
	ns, err := kernel.As[float64](v)
	if v.Type().IsFloat() {
		ns *= float64(time.Millisecond)
	}
	if !(ns > 0) {
		return 0, err
	}
	return time.Duration(min(ns, 1<<61)), err
}

var errVerify = errors.New("the reply is not what 'verify' expects")

// Accept checks a reply and, if it passes, commits the op and keeps its results.
func (b *State) Accept(reply driver.Reply, captures *Captures) *driver.Error {
	failure, err := b.accept(reply, captures)
	if err != nil {
		return &driver.Error{Name: "ResultError", Err: err}
	}
	return failure
}

// Pretend stands in for a reply, so that the ops that read its captures can still be shown.
func (b *State) Pretend(captures *Captures) {
	zero, _ := kernel.ValueOf(0) // An int always converts.
	for _, c := range b.Plan.Captures {
		captures.keep(c.Wire, zero)
	}
	for _, name := range b.results {
		captures.keep(name, zero)
	}
}

func (b *State) accept(reply driver.Reply, captures *Captures) (*driver.Error, error) {
	if err := b.read(reply); err != nil {
		return &driver.Error{Name: "CaptureError", Err: err}, nil
	}
	if b.verify != nil && link.WritesThrough(b.Scope.Program()) {
		b.judging.Lock()
		defer b.judging.Unlock()
	}
	if holds, err := b.holds(b.verify); !holds {
		return &driver.Error{Name: "VerifyFailed", Err: errors.Join(fmt.Errorf("%w: %s%s", errVerify, b.Plan.Verify.Value, b.seen(b.Plan.Verify.Value)), err)}, nil
	}
	for i, c := range b.Plan.Captures {
		if _, shared := b.shared[c.Wire]; shared && b.taken[i].IsNone() {
			return &driver.Error{Name: "CaptureError", Err: fmt.Errorf("shared '%s' keeps its value, since the reply has none for it", c.Wire)}, nil
		}
	}
	b.bound = b.bound[:0]
	for _, name := range b.results {
		v, err := b.state.Pull(stanza.ResultPrefix + name)
		if err != nil {
			return &driver.Error{Name: "CaptureError", Err: err}, nil
		}
		b.bound = append(b.bound, v)
	}
	switch err := b.state.Commit(); {
	case errors.Is(err, kernel.ErrNone):
		return &driver.Error{Name: "CaptureError", Err: fmt.Errorf("%w%s", err, b.seen(b.Plan.Result.Value))}, nil
	case err != nil:
		return nil, err
	}
	for i, name := range b.results {
		captures.keep(name, b.bound[i])
	}
	for i, c := range b.Plan.Captures {
		v := b.taken[i]
		switch t, shared := b.shared[c.Wire]; {
		case !shared:
			captures.keep(c.Wire, v)
		case v.Type().IsFloat() && t.IsInteger():
			return nil, fmt.Errorf("%w: shared '%s' is %s, and the reply has %s", kernel.ErrTypeMismatch, c.Wire, t, v)
		default:
			if err := b.state.SetWire(c.Wire, v); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

// Captures are the values that the ops of one stanza have taken from their replies. The zero value is empty.
type Captures struct{ values map[string]kernel.Value }

// Clear starts the next stanza.
func (c *Captures) Clear() { clear(c.values) }

func (c *Captures) keep(name string, v kernel.Value) {
	if v.IsNone() {
		delete(c.values, name)
		return
	}
	if c.values == nil {
		c.values = map[string]kernel.Value{}
	}
	c.values[name] = v
}
