// Package workload reads a workload file into a plan of scopes. It runs nothing: package actors does.
//
// A host calls [Load] and hands the [Workload] to actors.Runtime.RunWorkload. A driver reads the [Op]s that it is given:
// their settings, and their fields as templates. The rest is for the packages that run a plan, which is not to be changed.
package workload

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Text is a piece of the file, decoded, and the byte offset at which it is written there.
type Text struct {
	Value  string
	Offset int
}

// Workload is a checked file, with one scenario chosen and the overrides applied. It is safe for concurrent use.
type Workload struct {
	// File names the source, in which all offsets count.
	File string
	// Pins are the overrides that name a variable of a sweep or a loop.
	Pins map[string]string
	// Captures names every wire that some op captures, or binds in its result.
	Captures []string
	// Declarations are those that the file was read with.
	Declarations map[string]Declaration
	// Root holds the top-level bindings, and the scenario as its children.
	Root *Node

	source string
	// params become the consts of the outermost scope.
	params map[string]any
	// numerals and sweptNumerals give the type of the number that a text spells, for params and for the variables of sweeps.
	numerals, sweptNumerals map[string]string
	// secrets alone grow after loading, since bindings and sweeps come by some only when they run.
	secrets *secrets
	// given and overrides are what Load was given.
	given     string
	overrides map[string]string

	warnings []error
}

// Warnings lists what is allowed but has no effect, such as an override that a phase's own value beats.
func (w *Workload) Warnings() []error { return slices.Clone(w.warnings) }

// Origin gives the source and the overrides that the workload was loaded from, secrets and all, for a worker to load it again.
func (w *Workload) Origin() (source []byte, overrides map[string]string) {
	return []byte(w.given), maps.Clone(w.overrides)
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
	ForEach  Text
	Loop     *Loop
	Children []*Node

	// Neither of these goes with Phase, ForEach or Loop.
	bindings Text
	set      []binding
}

// binding gives a name to a Polydat expression, as a const.
type binding struct {
	name string
	expr Text
	// value, if it is not nil, stands in place of the expression, so that it is never read as source.
	value any
}

// Loop is do_while or do_until. Both test their condition before the body.
type Loop struct {
	Until bool
	// Counter, if set, names a wire that counts the turns from 0.
	Counter string

	condition Text
}

// Phase is a set of ops that run together.
type Phase struct {
	Name       string
	Thresholds []Threshold
	Ops        []*Op
	// Stanza has the index in Ops of each slot. Cycle c runs slot c modulo its length.
	Stanza []int

	bindings Text
	// The settings are rendered when the phase starts. Their holes index holes.
	cycles, start, concurrency, rate, duration, warmup, grace setting
	holes                                                     []Text
	// countsOps says that cycles counts ops, and not stanzas.
	countsOps bool
}

// setting is a number or a time that may hold expressions. Its template is nil if it is absent.
type setting struct {
	key      string
	template Template
	offset   int
}

// Threshold is a rule such as "profile.p99 < 50ms".
type Threshold struct {
	// Rule is the text, with its params filled in.
	Rule string
	// Op is empty for a rule on the whole phase.
	Op     string
	Metric Metric
	// Percentile goes with the two times. It is above 0, and 100 is the maximum.
	Percentile float64
	// The metric must be below the limit, or above it if Above is set. OrEqual lets it equal the limit too.
	Above, OrEqual bool
	Limit          float64
}

// Metric is what a threshold measures.
type Metric uint8

// The metrics. The times are in milliseconds, and AchievedRate is in ops a second.
const (
	ResponseTime Metric = iota
	ServiceTime
	ErrorCount
	ErrorPercent
	AchievedRate
)

// Op is an operation's template.
type Op struct {
	Name   string
	Offset int
	// Adapter names the driver, and Settings are those that the run gives it.
	Adapter  string
	Settings map[string]string
	// Fields are the driver's part of the op, in file order.
	Fields []Field
	// Holes are the Polydat expressions in the fields. A driver gets a value for each.
	Holes []Text
	// Batch, if above 0, is the number of cycles that one call covers. The driver gets their values one after another.
	Batch int

	// Result is Polydat source and Verify an expression. They read the reply, as Captures do; drivers ignore all three.
	Result, Verify Text
	Captures       []Capture
	// Tries counts all the attempts that a retryable error may get. It is at least 1.
	Tries int

	bindings, condition, delay Text
	policy                     []rule
	secrets                    *secrets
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

	// escaped marks the text of an escape, until the op has been read.
	escaped bool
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

// Schedule is a phase's settings as numbers.
type Schedule struct {
	// Ops is the number of cycles to run, from Start. It is unlimited if the phase gives a duration and no cycles.
	Start, Ops  uint64
	Concurrency int
	// Rate is ops a second in all, or 0 for no pacing.
	Rate                    float64
	Duration, Warmup, Grace time.Duration
	// Counted says that the phase gives its cycles.
	Counted bool
}
