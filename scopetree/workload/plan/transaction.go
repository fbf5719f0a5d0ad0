package plan

import (
	"slices"

	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/kernel/link/stanza/outline"
)

// Transaction is the steps of an op that succeed or fail together. They are parts of the op's one program, so they all see
// one value of each shared or volatile wire, and what a statement captures or a loop binds is a wire of that program.
type Transaction struct {
	// Isolation is a level as SQL spells it, in upper case, or empty for the server's default.
	Isolation string
	Steps     []*Step
	// Implied says that the op was written as one statement, which writes and has a verdict.
	Implied bool
	// CapturedBeside names the captures of the statements that another op of the phase writes too.
	CapturedBeside []string
}

// Step is a statement or a group of steps, which is repeated for each tuple of ForEach for which Condition holds.
type Step struct {
	ForEach, Condition Text
	// Statement has its own Fields, Holes, Captures and Verify. It is nil for a group.
	Statement *Op
	Steps     []*Step
}

// Role says which call of a transaction an op stands for.
type Role uint8

// The roles, of which the first is that of any op outside a transaction.
const (
	Whole Role = iota
	Begin
	Commit
	Rollback
	Statement
)

// Steps lists those of the op's transaction as they are written, each group before its members.
func (op *Op) Steps() []*Step {
	if op.Transaction == nil {
		return nil
	}
	return flatten(nil, op.Transaction.Steps)
}

func flatten(all, steps []*Step) []*Step {
	for _, s := range steps {
		all = flatten(append(all, s), s.Steps)
	}
	return all
}

// Statements lists those of the op's transaction as they are written.
func (op *Op) Statements() (all []*Op) {
	for _, s := range op.Steps() {
		if s.Statement != nil {
			all = append(all, s.Statement)
		}
	}
	return all
}

// Part makes an op for one call of the op's transaction.
func (op *Op) Part(role Role, offset int) *Op {
	return &Op{Name: op.Name, Offset: offset, Adapter: op.Adapter, Settings: op.Settings, Secrets: op.Secrets, Role: role, Within: op}
}

// Calls are the ops that a session is opened with for this one: itself or, for a transaction, its Begin, Commit and
// Rollback, and then its statements.
func (op *Op) Calls() []*Op {
	if op.Transaction == nil {
		return []*Op{op}
	}
	return append([]*Op{op.Part(Begin, op.Offset), op.Part(Commit, op.Offset), op.Part(Rollback, op.Offset)}, op.Statements()...)
}

// AllCaptures gives the op's own captures, and then the first of each name that its statements take.
func (op *Op) AllCaptures() []Capture {
	all := slices.Clone(op.Captures)
	for _, statement := range op.Statements() {
		for _, c := range statement.Captures {
			if !slices.ContainsFunc(all[len(op.Captures):], func(seen Capture) bool { return seen.Wire == c.Wire }) {
				all = append(all, c)
			}
		}
	}
	return all
}

// Variables names the wires that the step's loop binds.
func (s *Step) Variables() []string {
	if s.ForEach.Value == "" {
		return nil
	}
	return outline.OfSweep(s.ForEach.Value).Names()
}

// addSteps adds the parts of each step in the order in which they are evaluated, and names the variables of the loops.
func (ps *parts) addSteps(op *Op) (variables []string) {
	for _, s := range op.Steps() {
		for _, name := range s.Variables() {
			if !slices.Contains(variables, name) {
				variables = append(variables, name)
				ps.add(stanza.Statements, "", Text{"extern " + name + ": dyn", s.ForEach.Offset})
			}
		}
		ps.add(stanza.Comprehension, "", s.ForEach)
		ps.add(stanza.StepCondition, "if", s.Condition)
		if s.Statement == nil {
			continue
		}
		for _, hole := range s.Statement.Holes {
			ps.add(stanza.StepHole, "{"+hole.Value+"}", hole)
		}
		for _, c := range s.Statement.Captures {
			ps.add(stanza.StepCapture, c.Wire, Text{"dyn", c.Offset})
		}
		ps.add(stanza.StepVerdict, "verify", s.Statement.Verify)
	}
	return variables
}
