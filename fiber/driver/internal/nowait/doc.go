// Package nowait reads and writes a socket without waiting, within a call of a [syscall.RawConn]. With it a driver sends
// a request from inside the read of its reply, which saves the read that Go would make in vain before it waits.
//
// The scheduler is not told of these calls, as they never block. It would take a write that runs the receiver's half of
// TCP for a blocked one, and wake another thread.
package nowait
