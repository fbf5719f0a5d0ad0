// Package kernel compiles Polydat source and evaluates it.
//
// [Compile] turns source into a [Program], which is immutable and shared. A [PolydatState] is one goroutine's view of
// it: set the coordinates with SetInputs, then Pull wires. A pull evaluates only the stale nodes beneath its wire, and
// a write marks stale only the nodes above it. [OutputOf] and [InputOf] resolve a name once, for the fast path.
//
// A [Batch] evaluates hundreds of cycles at a time into typed columns, and an [Encoder] turns those into text. [Eval]
// evaluates one constant expression.
//
// The rest is for the layers above, and a host that uses package actors never meets it. [Instance], [Outer] and [Source]
// are how package scopetree nests programs, and [Traversal], [Sweep] and [Activator] how it runs a "for". [WithStanza]
// compiles the scopes of a workload, and a [Bundle] carries what they read to a worker.
//
// The package starts no goroutine and prints nothing.
package kernel
