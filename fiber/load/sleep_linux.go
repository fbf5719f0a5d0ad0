package load

import (
	"syscall"
	"time"
)

// timerSlack is how late a Go timer may fire in an idle process, which waits in whole milliseconds. That lateness would
// count as response time, so the last stretch is slept in the kernel.
const timerSlack = 1100 * time.Microsecond

func nap(until time.Time) {
	for d := time.Until(until); d > 0; d = time.Until(until) {
		spec := syscall.NsecToTimespec(int64(d))
		_ = syscall.Nanosleep(&spec, nil) // If a signal cuts it short, the loop sleeps again.
	}
}
