// Package ops runs the program of an op: it binds the values that a driver sends, and takes in the reply.
package ops

import (
	"fmt"
	"slices"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Program is an op's scope, with its handles resolved.
type Program struct {
	Plan  *workload.Op
	Scope *scopetree.Scope

	handles *link.Handles
	// These are the parts of a reply. Each is nil unless the op reads it.
	body, count, ok, status, url, headers *link.Handle
	// ignoresReply says that a success leaves nothing to read, test or write.
	ignoresReply bool
	writesShared bool
	// feedsItself says that the op reads a capture or a result of its own earlier turn.
	feedsItself bool
	// steps are those of a transaction, and inherited are the captures that the op may need from earlier ones.
	steps     []*step
	inherited []*link.Handle
	// holeNeeds and resultNeeds have the needs of each hole and of each result.
	holeNeeds, resultNeeds [][]link.Need
	// targets has the statements' captures by name.
	targets map[string]target
	// skips has the skip of each capture of a statement.
	skips []*link.Handle
	// pool is nil if each fiber has wires of its own.
	pool *pool
	// judging keeps another fiber from committing the op between a verdict on a shared wire and the write that it allows.
	judging sync.Mutex
	// judgesWrites says that the op has both.
	judgesWrites bool
}

// New resolves the handles of an op's scope. Its error may be a [*driver.FieldError].
func New(plan *workload.Op, scope *scopetree.Scope) (*Program, error) {
	for _, c := range plan.AllCaptures() {
		if w, ok := scope.Lookup(c.Wire); ok && (w.Kind == kernel.Const || w.Kind == kernel.Computed || w.Kind == kernel.Coordinate) {
			return nil, &driver.FieldError{Offset: c.Offset, Err: fmt.Errorf(
				"%w: cannot capture into '%s', which is a %s wire; use another name, or declare it shared", kernel.ErrReadOnly, c.Wire, w.Kind)}
		}
	}
	h, writes := link.HandlesOf(scope.Program()), link.WritesThrough(scope.Program())
	if h.Delay != nil && plan.DelayUnit == 0 && h.Delay.Type.IsInteger() {
		return nil, driver.Errorf(plan.Delay.Offset, `'delay' needs a unit, which an integer lacks: write "{{%s}}ms", or use ns, us, s or m`, plan.Delay.Value)
	}
	if plan.Batch > 1 && h.AfterReplyVaries {
		return nil, driver.Errorf(plan.Offset, "a batch has one reply, so its 'verify', 'result', 'poll', 'metrics' and shared wires "+
			"cannot depend on the cycle, which differs from row to row; use 'count', or 'batch: 1'")
	}
	op := &Program{
		Plan: plan, Scope: scope, handles: h,
		body: h.Reply("body"), count: h.Reply("count"), ok: h.Reply("ok"), status: h.Reply("status"), headers: h.Reply("headers"),
		url:          h.Reply("url"),
		ignoresReply: len(h.Taken)+len(h.Results)+len(h.Readings) == 0 && h.Verdict == nil && h.Until == nil && !writes,
		writesShared: writes, judgesWrites: h.JudgesOuter && writes, inherited: h.Captures,
		holeNeeds: needsOf(h, h.Holes), resultNeeds: needsOf(h, h.Results),
	}
	if plan.Transaction != nil {
		if err := op.resolveSteps(); err != nil {
			return nil, err
		}
	}
	op.feedsItself = op.Feeds(op)
	return op, nil
}

// ReadsCaptures reports whether the op needs earlier ops of its stanza.
func (op *Program) ReadsCaptures() bool { return len(op.inherited) > 0 }

// WritesShared reports whether a success of the op writes a cell that other fibers see: a shared wire, or a control.
func (op *Program) WritesShared() bool { return op.writesShared }

// SetsControl reports whether a success of the op writes its phase's rate or concurrency.
func (op *Program) SetsControl() bool { return op.handles.SetsControl }

// SharesReply reports whether the op may put part of its reply in a shared wire, as a login does.
func (op *Program) SharesReply() bool {
	return op.handles.WritesShared &&
		(op.Plan.Result.Value != "" || slices.ContainsFunc(op.handles.Taken, func(h *link.Handle) bool { return h.Written }))
}

// Feeds reports whether the op captures something that the other reads.
func (op *Program) Feeds(other *Program) bool {
	return slices.ContainsFunc(other.inherited, func(read *link.Handle) bool {
		same := func(h *link.Handle) bool { return h.Name == read.Name }
		return slices.ContainsFunc(op.handles.Results, same) || slices.ContainsFunc(op.handles.Taken, same)
	})
}
