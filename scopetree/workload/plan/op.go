package plan

import (
	"regexp"
	"time"

	"github.com/pdrun/pdrun/scopetree/workload/secret"
)

// Op is an operation's template.
type Op struct {
	Name   string
	Offset int
	// File is the name of the workload file that has the op's fields, from whose folder a relative path starts.
	File string
	// Adapter names the driver, and Settings are those that the run gives it.
	Adapter  string
	Settings map[string]string
	// Fields are the driver's part of the op, in file order.
	Fields []Field
	// Holes are the Polydat expressions in the fields. A driver gets a value for each.
	Holes []Text
	// Batch, if above 0, is the number of cycles that one call covers. The driver gets their values one after another.
	Batch int
	// Transaction is set for an op that has a field of steps. A session gets its Calls in its place, each with its Role,
	// and with the op as Within.
	Transaction *Transaction
	Role        Role
	Within      *Op

	// Result is Polydat source and Verify an expression. They read the reply, as Captures do; drivers ignore all three.
	Result, Verify Text
	Captures       []Capture

	// The rest is for package actors.
	Bindings, Condition, Delay Text
	Rules                      []Rule
	Secrets                    *secret.Set
	// DelayUnit is what Delay counts in, or 0 if it gives a time such as 500ms.
	DelayUnit time.Duration
	Poll      Poll
	Gauges    []Gauge
	Relevancy *Relevancy
	// Abstract marks an op of a blueprint that has no implementation. It can be checked, but not sent.
	Abstract bool
	// AwaitedTags is set in an abstract op that stands for those which a phase selects, in a file that has none to select.
	AwaitedTags string
	// Contract has the wires that the op's 'abstract' names.
	Contract []TypedWire
}

// TypedWire is a wire, and the keyword of the type that it must have.
type TypedWire struct {
	Name string
	Type Text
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
	// Escaped marks text that was written as an escape. It is set only while the file is being read.
	Escaped bool
}

// Capture takes a value from a reply.
type Capture struct {
	Wire string
	// Path has the member names and indexes from the top of the body. A step "*" takes every item.
	Path []string
	// Fold is empty, or count, min, max or sum. The last three read the member Member of each item, if it is set.
	Fold, Member string
	// Header names one to take in place of the body. Regex, if set, takes the place of Path, and is matched in either.
	Header string
	Regex  *regexp.Regexp
	// Fallback marks one that is tried beside others, so a statement need not have its column.
	Fallback bool
	Offset   int
}

// Redact hides the secrets of the op's run in a text.
func (op *Op) Redact(text string) string { return op.Secrets.Redact(text) }
