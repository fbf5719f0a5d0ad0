// Package workload reads a workload file into a plan of scopes. It runs nothing: package actors does.
package workload

import (
	"fmt"
	"time"
)

// Text is a piece of the file, decoded, and the byte offset at which it is written there.
type Text struct {
	Value  string
	Offset int
}

// Workload is a checked file, with one scenario chosen and the overrides applied. It is not changed once loaded.
type Workload struct {
	// File names the source, in which all offsets count.
	File, Source string
	// Params become the consts of the outermost scope.
	Params map[string]any
	// Pins are the overrides that name a variable of a sweep or a loop.
	Pins map[string]string
	// Secrets are texts that must not appear in a log or a report.
	Secrets []string
	// Captures names every wire that some op captures, or binds in its result.
	Captures []string
	// Root holds the top-level bindings, and the scenario as its children.
	Root *Node
}

// Errorf makes an error that shows a place in the file.
func (w *Workload) Errorf(offset int, format string, args ...any) error {
	return w.document().ErrorAt(offset, fmt.Errorf(format, args...))
}

// Node is a step of a scenario: a phase, or a scope around other nodes. At most one of Phase, ForEach and Loop is set.
type Node struct {
	// Name is the scope's name. It holds no "/" and no iteration value.
	Name   string
	Offset int
	Phase  *Phase
	// ForEach is a Polydat comprehension, with its "where" and "order".
	ForEach Text
	Loop    *Loop
	// Bindings is Polydat source, and Set a list of consts. Neither goes with Phase, ForEach or Loop.
	Bindings Text
	Set      []Binding
	Children []*Node
}

// Binding gives a name to a Polydat expression.
type Binding struct {
	Name string
	Expr Text
}

// Loop is do_while or do_until. Both test before the body.
type Loop struct {
	// Condition is a Polydat expression.
	Condition Text
	Until     bool
	// Counter, if set, names a wire that counts the turns from 0.
	Counter string
}

// Phase is a set of ops that run together.
type Phase struct {
	Name     string
	Bindings Text
	// Settings are rendered when the phase starts. Their holes index Holes.
	Cycles, Start, Concurrency, Rate, Duration, Warmup, Grace Setting
	Holes                                                     []Text
	// CountsOps says that Cycles counts ops, and not stanzas.
	CountsOps  bool
	Thresholds []Threshold
	Ops        []*Op
	// Stanza has the index in Ops of each slot. Cycle c runs slot c modulo its length.
	Stanza []int
}

// Setting is a number or a time that may hold expressions. Its template is nil if it is absent.
type Setting struct {
	Template Template
	Offset   int
}

// Threshold is a rule such as "profile.p99 < 50ms".
type Threshold struct {
	Rule string
	// Op is empty for a rule on the whole phase.
	Op string
	// Metric is p50, p90, p99, p999 or max, perhaps after "service_"; or errors; or rate.
	Metric string
	// Above says that the metric must be above the limit, and not below it.
	Above bool
	// Limit is in milliseconds, in errors (a percentage if Percent is set), or in ops a second.
	Limit   float64
	Percent bool
}

// Op is an operation's template.
type Op struct {
	Name   string
	Offset int
	// Adapter names the driver, and Settings are those that the run gives it.
	Adapter  string
	Settings map[string]string
	// Bindings and Result are Polydat source. If, Delay and Verify are expressions.
	Bindings, Result  Text
	If, Delay, Verify Text
	Captures          []Capture
	Policy            Policy
	// Tries counts all the attempts that a retryable error may get. It is at least 1.
	Tries int
	// Fields are the driver's part of the op, in file order.
	Fields []Field
	// Holes are the Polydat expressions in the fields. A driver gets a value for each.
	Holes []Text
	// Batch, if above 0, is the number of cycles that one call covers. The driver gets their values one after another.
	Batch int
}

// Field is a named part of an op: a scalar, a map or a list.
type Field struct {
	Name   string
	Offset int
	Kind   FieldKind
	// Template is a scalar's text, and Fields are the members of a map or the items of a list.
	Template Template
	Fields   []Field
}

// FieldKind is the shape of a field in the file.
type FieldKind uint8

// The kinds. A Plain scalar is a number, a bool or null, and its text is as JSON would have it.
const (
	String FieldKind = iota
	Plain
	Map
	List
)

// Template is text with holes.
type Template []Segment

// Segment is literal text or, if Hole is not negative, the value of that hole.
type Segment struct {
	Literal string
	Hole    int
	// Raw marks {x!}, which is pasted without encoding.
	Raw bool
}

// Capture takes a value from a reply.
type Capture struct {
	Wire string
	// Path has the member names and indexes from the top of the body. A step "*" takes every item.
	Path []string
	// Fold is empty, or count, min, max or sum. The last three read the member Member of each item, if it is set.
	Fold, Member string
	Offset       int
}

// Action is what follows an op's final error. Every error is counted.
type Action struct{ Stop, Warn bool }

// Policy chooses an action by the name of an error.
type Policy interface {
	For(errorName string) Action
}

// Schedule is a phase's settings as numbers.
type Schedule struct {
	// Ops is the number of cycles to run, from Start. It is unlimited if Timed is set and the phase gives no cycles.
	Start, Ops  uint64
	Concurrency int
	// Rate is ops a second in all, or 0 for no pacing.
	Rate                    float64
	Duration, Warmup, Grace time.Duration
	// Counted says that the phase gives its cycles.
	Counted bool
}
