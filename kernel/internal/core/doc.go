// Package core is the implementation of packages kernel and link: it compiles a program, starts it as a scope, and
// evaluates it. Those two packages define their types over the ones here, and convert Go values on the way in and out.
package core
