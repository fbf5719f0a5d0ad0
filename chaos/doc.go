// Package chaos tests what fibers may count on when they share cells, while faults are injected. It has only tests,
// under the build tag chaos: run them with "make chaos". See docs/guarantees.md.
package chaos
