package sleep

import (
	"errors"
	"syscall"
	"time"
)

// timerSlack is how late a Go timer may fire in an idle process, which waits in whole milliseconds. That lateness would
// count as response time, so the last stretch is slept in the kernel.
const timerSlack = 1100 * time.Microsecond

func nap(until time.Time) {
	left := syscall.NsecToTimespec(int64(max(time.Until(until), 0)))
	for left.Nano() > 0 && errors.Is(syscall.Nanosleep(&left, &left), syscall.EINTR) {
		left = syscall.NsecToTimespec(int64(time.Until(until)))
	}
	time.Sleep(time.Until(until)) // Time is left only on a fake clock, such as testing/synctest's.
}
