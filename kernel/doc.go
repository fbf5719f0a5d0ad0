// Package kernel compiles Polydat source and evaluates it.
//
// [Compile] turns source into a [Program], which is immutable and shared. A [PolydatState] is one goroutine's view of
// it: set the coordinates with SetInputs, then Pull wires. A pull evaluates only the stale nodes beneath its wire, and
// a write marks stale only the nodes above it. [OutputOf] and [InputOf] resolve a name once, for the fast path.
//
// A [Batch] evaluates hundreds of cycles at a time into typed columns, and an [Encoder] turns those into text. [Eval]
// evaluates one constant expression.
//
// [Instance], [Outer] and [Source] are how package scopetree nests programs; most hosts use package actors and never
// meet them.
//
// The package starts no goroutine and prints nothing.
package kernel
