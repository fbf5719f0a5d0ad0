//go:build !linux

package httpdriver

import "syscall"

// canOwnConnections is false where a socket is not read without waiting, so that net/http runs every connection.
const canOwnConnections = false

func readNow(uintptr, []byte) (int, syscall.Errno) { return 0, syscall.EINVAL }

func writeNow(uintptr, []byte) int { return 0 }
