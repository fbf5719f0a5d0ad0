// Package graph is the typed dataflow graph of a program, and the passes that rewrite it.
//
// A Node is a source or a call, and a Ref is one of its results. Nodes are kept in dependency order, so each pass is one
// loop. The cone of a node is the node and all that it reads, directly or not: what lies beneath it.
//
// The checker calls Add and Fold for each node. Then Fuse merges calls, Prune drops what nothing needs, and Seal gives
// each result its slot in a frame. A sealed graph never changes, and all engines and states share it.
package graph

import (
	"cmp"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/diag"
	"github.com/pdrun/pdrun/kernel/internal/fn"
	"github.com/pdrun/pdrun/kernel/internal/value"
)

// Kind says where a node's value comes from.
type Kind uint8

const (
	// Call computes from other nodes.
	Call Kind = iota
	// Literal is known when the program is compiled.
	Literal
	// Coordinate is written by SetInputs. It is a kind of its own so that no cell can feed it.
	Coordinate
	// Extern is declared by the program, and filled by the outer scope or the host.
	Extern
	// Outer is an auto-extern: a name that only the outer scope or the resolver binds.
	Outer
	// Shared is a cell of this scope, which starts at Init.
	Shared
	// Captured holds the value that Init has when the scope starts.
	Captured
)

// Ref is one result of a node. The zero Ref stands for an expression that did not compile.
type Ref struct {
	Node *Node
	Port int
}

// OK reports whether the expression compiled.
func (r Ref) OK() bool { return r.Node != nil }

// Type is the type of the result.
func (r Ref) Type() value.Type { return r.Node.Types[r.Port] }

// Slot is the place of the result in a frame.
func (r Ref) Slot() fn.Slot { return r.Node.Slot + fn.Slot(r.Port) }

// Literal is the value of the result, if it is known at compile time.
func (r Ref) Literal() (value.Value, bool) {
	if r.Node.Kind != Literal {
		return value.Value{}, false
	}
	return r.Node.Values[r.Port], true
}

// Node is a source of values or a function call.
type Node struct {
	Kind  Kind
	Types []value.Type
	// Wire is the name of a source, or of the binding that a call is part of.
	Wire string
	// Unnamed says that Wire is what messages call a part of an op, such as "{id + 1}", and is no wire's name.
	Unnamed bool
	Pos     diag.Pos
	// Values are a Literal's results, or an Extern's default.
	Values []value.Value
	// FoldedFrom has the results that a Literal was worked out from. They may have left the graph.
	FoldedFrom []Ref
	// Init is the start value of a Shared or Captured node.
	Init Ref
	// FallsThrough marks a const that takes the outer scope's value when its own is None.
	FallsThrough bool
	// Private marks an extern that each state has to itself, and that no outer scope fills.
	Private bool
	// Seeded marks an extern that takes only its first value from an outer const, and so stays writable.
	Seeded bool
	// Export is the key by which inner scopes ask for this source, when they inline a cone above it. No source can spell
	// it, so nothing shadows it. Imported marks the node that asks.
	Export   string
	Imported bool

	Decl *fn.Decl
	Call fn.Call
	Body fn.Body
	Args []Ref
	// Late, if set, has the constant arguments. Some are captured, so the body is made when a scope starts.
	Late []Ref
	// Traits are the function's, and Volatile too if the binding declares it.
	Traits fn.Traits
	// Fused describes what Node Fusion merged into this node.
	Fused string

	// Varies says that a coordinate is in the node's cone, and Reaches has the traits found there.
	Varies  bool
	Reaches fn.Traits
	// PerOp says that the value may differ between the ops of a workload. It is never set in a host's scope.
	PerOp bool
	// Nullable says that a result may be None. It is never wrongly false.
	Nullable bool
	// MayFail says that a call in the cone may fail.
	MayFail bool
	// Written names a shared wire or a capture in the cone, if there is one. It looks into the outer scopes too.
	Written string
	// Truth says that the first result is the 1 or 0 of a comparison.
	Truth bool
	// Numeral, if set, is the type of the number that the first result spells, though that is text.
	Numeral value.Type
	// Digits, if set, is the exact number that was written for a float.
	Digits value.Value
	// Exact, if set, is what a float that is computed from written numbers would be without rounding.
	Exact value.Value
	// Optional says that only arms of choices need the node. So its failure counts only in a row that takes such an arm.
	Optional bool

	// The rest is set by Seal.

	ID     int
	Slot   fn.Slot
	Users  []*Node
	inputs *inputSet
}

// Result is the node's first result.
func (n *Node) Result() Ref { return Ref{Node: n} }

// IsInput reports whether the node may be written from outside the graph other than by SetInputs.
func (n *Node) IsInput() bool { return n.Kind == Extern || n.Kind == Outer || n.Kind == Shared }

// Bind ties a body to the node's slots.
func (n *Node) Bind(body fn.Body) fn.Bound {
	slots := make([]fn.Slot, 0, len(n.Args)+len(n.Types))
	for _, a := range n.Args {
		slots = append(slots, a.Slot())
	}
	for port := range n.Types {
		slots = append(slots, Ref{n, port}.Slot())
	}
	return fn.NewBound(body, slots[:len(n.Args)], slots[len(n.Args):])
}

// Role is how a wire was declared.
type Role uint8

// The roles.
const (
	CoordinateWire Role = iota
	ExternWire
	OuterWire
	ConstWire
	SharedWire
	ComputedWire
)

// String is the role as a word, such as "shared".
func (r Role) String() string {
	if r > ComputedWire {
		return fmt.Sprintf("kind %d", r)
	}
	return [...]string{"coordinate", "extern", "auto-extern", "const", "shared", "computed"}[r]
}

// Wire is a named result.
type Wire struct {
	Name string
	Role Role
	Ref  Ref
}

// Write is a write-through: on commit, Value goes to the shared cell behind Target.
type Write struct {
	Name   string
	Target *Node
	Value  Ref
	// Inherited marks a write that an op has from its phase.
	Inherited bool
	// Control marks a write by control_set, whose Target is an extern of the phase.
	Control bool
}

// Handles are the results of a stanza's parts, which are no wires. Those that a program lacks have the zero Ref.
type Handles struct {
	Holes                            []Wire
	Condition, Delay, Verdict, Until Wire
	// Readings are the values that are recorded after a reply, in the order of their parts.
	Readings []Wire
	// Steps are the holes, conditions and verdicts of a transaction's steps, in the order of their parts.
	Steps []Wire
	// Replies are the parts of a reply that the program reads, Taken its captures, and Results what it binds from them.
	Replies, Taken, Results []Wire
	// Captures are the values of earlier ops that it reads.
	Captures []Wire
}

// Graph is a checked program.
type Graph struct {
	// Nodes are in dependency order.
	Nodes       []*Node
	Wires       []Wire
	Coordinates []*Node
	Writes      []Write
	// Stanza says that a volatile node gives one reading for each cycle, and not for each read.
	Stanza bool
	Handles
	// Exports are the sources that inner scopes may ask for by their nodes' Export.
	Exports []Wire
	// Kept are the results that no wire stands for: those of handles and exports, and those that traversals read.
	Kept []Ref
	// Cursors names the cursors.
	Cursors []string
	// Cycles, if set, is the length of an activation, or of a table.
	Cycles Ref
	// Tables are those that the program declares.
	Tables []*Table
	// Children has, in the program of a per table, the number of values that each coordinate after the first takes for
	// those before it.
	Children []Ref
	// Columns are the names that a row shows by default.
	Columns []string
	// Slots is the size of a frame. It is set by Seal.
	Slots int
}

// Add appends a node whose arguments are in the graph, and works out what its cone holds.
func (g *Graph) Add(n *Node) *Node {
	n.Varies, n.Reaches = n.Kind == Coordinate, n.Traits
	n.PerOp = g.Stanza && (n.Varies || n.Private || n.Traits&fn.Volatile != 0)
	n.MayFail, n.Nullable = n.Kind == Call && !n.Body.Total, n.mayBeNone()
	if n.Kind == Shared || n.Private {
		n.Written = n.Wire
	}
	for _, a := range n.Args {
		n.MayFail, n.Written = n.MayFail || a.Node.MayFail, cmp.Or(n.Written, a.Node.Written)
		n.PerOp = n.PerOp || a.Node.PerOp
		n.Varies = n.Varies || a.Node.Varies
		n.Reaches |= a.Node.Reaches
	}
	g.Nodes = append(g.Nodes, n)
	return n
}
