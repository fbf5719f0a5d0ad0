package nowait

import (
	"syscall"
	"unsafe"
)

// Supported says whether Read and Write work on this system.
const Supported = true

// Read gives [syscall.EAGAIN] if nothing has arrived.
func Read(fd uintptr, p []byte) (int, syscall.Errno) { return transfer(syscall.SYS_READ, fd, p) }

// Write gives how much it wrote. Whoever writes the rest meets the error.
func Write(fd uintptr, p []byte) int {
	n, _ := transfer(syscall.SYS_WRITE, fd, p)
	return n
}

func transfer(call, fd uintptr, p []byte) (int, syscall.Errno) {
	for {
		n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p))) //nolint:gosec // The call needs the address.
		if errno == 0 {
			return int(n), 0
		} else if errno != syscall.EINTR {
			return 0, errno
		}
	}
}
