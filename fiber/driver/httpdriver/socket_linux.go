package httpdriver

import (
	"syscall"
	"unsafe"
)

const canOwnConnections = true

// These calls never block, so the scheduler is not told of them. It would take a write that runs the receiver's half of
// TCP for a blocked one, and wake another thread.

func readNow(fd uintptr, p []byte) (int, syscall.Errno) { return callNow(syscall.SYS_READ, fd, p) }

// writeNow gives how much it wrote. Whoever writes the rest meets the error.
func writeNow(fd uintptr, p []byte) int {
	n, _ := callNow(syscall.SYS_WRITE, fd, p)
	return n
}

func callNow(call, fd uintptr, p []byte) (int, syscall.Errno) {
	for {
		n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		if errno == 0 {
			return int(n), 0
		} else if errno != syscall.EINTR {
			return 0, errno
		}
	}
}
