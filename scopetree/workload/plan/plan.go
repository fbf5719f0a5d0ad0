// Package plan is public only because package actors needs it. It holds what one run of a workload consists of: the
// scenario's nodes, their phases and ops, and the programs of their scopes. It runs nothing.
package plan

import (
	"fmt"

	"github.com/pdrun/pdrun/kernel/link/stanza"
	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// Text is a piece of the file, decoded, and the byte offset at which it is written there.
type Text struct {
	Value  string
	Offset int
}

// Plan is a workload file as one run reads it: checked, with a scenario chosen, and with the overrides and the host's wires
// applied. Only its Secrets change after that, so it is safe for concurrent use.
type Plan struct {
	// File names the source. Source and Overrides are as they were given, secrets and all, for a worker to read again.
	File, Source string
	Overrides    map[string]string
	Declarations map[string]Declaration
	// Included has the text of each other workload file that was read, by its path.
	Included map[string]string
	// MaskedSource is the text that errors show, and in which all offsets count. It is joined from the files in Sections.
	MaskedSource string
	Sections     []stanza.Section
	// Pieces has what each Polydat source that is written in several places was joined from.
	Pieces map[Text][]Text
	// Secrets grow during the run, since bindings and sweeps come by some only then.
	Secrets *secret.Set
	// Seeded names the externs whose first value an override gives.
	Seeded []string
	// Warnings lists what is allowed but has no effect, such as an override that a phase's own value beats.
	Warnings []error

	// Root holds the top-level bindings, and the scenario as its children.
	Root *Node
	// Scenarios names those of a file that has no default one, if none was chosen and together they run every phase.
	Scenarios []string
	// Params become the consts of the outermost scope.
	Params map[string]any
	// Numerals and SweptNumerals give the type that a text also stands for, for params and for the variables of sweeps.
	Numerals, SweptNumerals map[string]string
	// Pins are the overrides that name a variable of a sweep or a loop.
	Pins map[string]string
	// Captures names every wire that some op captures, or binds in its result.
	Captures []string

	// HostWires are those of the host's scope that the file uses.
	HostWires map[string]HostWire
	// Inherited names the shared wires of Root for which the host or an override has a value.
	Inherited []string
	// Shadowed names the captures that a wire of the host would hide, if Root did not declare them.
	Shadowed []string
	// Targets has TargetRate and TargetConcurrency, unless the file or its host has a wire of that name.
	Targets []string
}

// Redact hides the run's secrets in a text.
func (p *Plan) Redact(text string) string { return p.Secrets.Redact(text) }

// RedactError hides them in an error's text. The errors that it wraps are left as they are, and nil stays nil.
func (p *Plan) RedactError(err error) error {
	if err == nil {
		return nil
	}
	return redacted{err, p.Secrets}
}

type redacted struct {
	error
	secrets *secret.Set
}

func (r redacted) Error() string { return r.secrets.Redact(r.error.Error()) }
func (r redacted) Unwrap() error { return r.error }

// Errorf makes an error that shows a place in the file.
func (p *Plan) Errorf(offset int, format string, args ...any) error {
	return stanza.ErrorAt(p.document(), offset, fmt.Errorf(format, args...))
}

// Node is a step of a scenario: a phase, or a scope around other nodes. At most one of Phase, ForEach and Loop is set.
type Node struct {
	// Name is the scope's name. It holds no "/" and no iteration value.
	Name   string
	Offset int
	Phase  *Phase
	// ForEach is a Polydat comprehension, with its "where" and "order".
	ForEach Text
	// ContinueIf goes only with ForEach.
	ContinueIf Gate
	Loop       *Loop
	Children   []*Node
	// Parallel runs the children at once, and Search runs its one child, a phase, at one rate after another.
	Parallel, Search bool
	// Daemon runs the node beside its later siblings, and ends it with them.
	Daemon bool

	// Neither of these goes with Phase, ForEach or Loop.
	Bindings Text
	Set      []Const
	// Only the root has Tables, and StopRules, which are conditions that are tested whenever a phase ends.
	Tables    []*Table
	StopRules []StopRule
}

// All gives the node and every node beneath it, parents first.
func (n *Node) All() []*Node {
	all := []*Node{n}
	for _, child := range n.Children {
		all = append(all, child.All()...)
	}
	return all
}

// Const gives a name to a Polydat expression.
type Const struct {
	Name string
	Expr Text
	// Value, if it is not nil, stands in place of the expression, so that it is never read as source. Numeral is then as in
	// [Plan.Numerals].
	Value   any
	Numeral string
}

// Loop is do_while or do_until. Both test their condition before the body.
type Loop struct {
	Until bool
	// Counter, if set, names a wire that counts the turns from 0.
	Counter   string
	Condition Text
}

// Phase is a set of ops that run together.
type Phase struct {
	Name       string
	Thresholds []Threshold
	Ops        []*Op
	// Gauges are the phase's own, which it records at its end.
	Gauges []Gauge
	// Stanza has the index in Ops of each slot. Cycle c runs slot c modulo its length.
	Stanza []int
	// Ordered has one fiber run each stanza, in order and whole.
	Ordered bool
	// Once has shard 0 alone run it, when the run is cut into shards.
	Once bool
	// Tied has one fiber run each stanza, since an op changes a setting of the connection for the others.
	Tied bool

	Bindings Text
	// The settings are rendered when the phase starts, and those of its rate and concurrency whenever their cells change.
	// Their holes index Holes.
	Cycles, Start, Concurrency, Rate, Duration, Warmup, Grace, Timeout Setting
	Stages                                                             []Stage
	Holes                                                              []Text
	// Poisson spaces the ops at random.
	Poisson   bool
	StopRules []StopRule
	// Search is nil unless the phase looks for the highest rate at which its thresholds hold.
	Search *Search
	// CountsOps says that Cycles counts ops, and not stanzas.
	CountsOps bool
}

// Search is the rates that a search may try.
type Search struct{ Lowest, Highest float64 }

// Setting is a number or a time that may hold expressions. Its template is nil if it is absent.
type Setting struct {
	Template Template
	Offset   int
	// Hint ends the message if the setting does not parse.
	Hint string
}
