// Package chaos injects faults, for pdrun's own tests and for a host's.
//
// [Check] tests what fibers may count on when they share cells. It plays short, seeded rounds on the host's machine and
// with the host's options, while it makes functions yield, stall and panic, ends scopes under load and cancels runs. The
// build tag chaos adds faults between the steps inside pdrun. docs/guarantees.md lists the guarantees and their checks.
package chaos
