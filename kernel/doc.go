// Package kernel compiles Polydat source and evaluates it, in the caller's goroutines.
//
// # Programs and states
//
// A program is a set of wires, each a named value that is computed from the coordinates and from other wires:
//
//	input cycle: u64
//	extern users: u64 = 1000
//	id := rand("id") % users
//
// [Compile] checks such source and gives a [Program], which never changes and which any number of goroutines share. Each
// of them makes its own [PolydatState], which holds the coordinates and remembers what has been computed from them:
//
//	st, err := program.NewState()
//	st.SetInputs(42)
//	id, err := st.Pull("id")
//
// Nothing is evaluated until it is pulled, and a pull evaluates only what has changed beneath its wire. [Eval] is the
// short way for one constant expression.
//
// # Values
//
// Pull gives a [Value], which holds any [Type] of the language, or None where there is no value. [As] converts it to a Go
// type, and [ValueOf] converts the other way. In a loop, use [OutputOf] and [InputOf]: they look a name up once, and then
// read or write a Go type with no allocation. A [Row] reads several wires in one call. For many cycles at a time, a
// [Batch] fills typed columns, and is the fastest way. An [Encoder] writes its rows as text, in a [Form] such as CSV.
//
// # Writing
//
// [PolydatState.SetWire] writes an extern, for one state, or a shared wire, for all the states of a scope. A binding
// whose name is a shared wire of an outer scope is a write-through, which [PolydatState.Commit] performs. Packages
// scopetree and actors nest programs as scopes.
//
// # Options
//
// An [Option] changes how a program is compiled. [WithFunc] adds a Go function to the language, [WithLib] a directory
// of modules, and [WithEngine] chooses among the engines, which all give the same values.
//
// The package starts no goroutine and prints nothing. An error in source names its file, line and column. Test other
// errors with [errors.Is], against [ErrUnknownWire] and the rest.
package kernel
