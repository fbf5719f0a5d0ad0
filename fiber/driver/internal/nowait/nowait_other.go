//go:build !linux

package nowait

import "syscall"

// Supported says whether Read and Write work on this system.
const Supported = false

// Read fails.
func Read(uintptr, []byte) (int, syscall.Errno) { return 0, syscall.EINVAL }

// Write writes nothing.
func Write(uintptr, []byte) int { return 0 }
