//go:build linux && amd64 && !purego

package native

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// Map copies code to memory that is never writable and executable at once.
func Map(code []byte) (memory []byte, free func(), err error) {
	memory, err = syscall.Mmap(-1, 0, len(code), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, nil, err
	}
	free = func() { _ = syscall.Munmap(memory) } // Nobody is left to tell of a failure.
	copy(memory, code)
	if err := syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		free()
		return nil, nil, err
	}
	return memory, free, nil
}

// Probe says why machine code cannot run here, or gives nil.
func Probe(mapper Mapper) error {
	return new(mapping).load([]byte{0}, mapper)
}

// mapping is the machine code of one program. It is freed when no function made by entry is reachable.
type mapping struct{ memory []byte }

func (m *mapping) load(code []byte, mapper Mapper) error {
	if !entryFits() {
		return errors.New("this version of Go does not pass a function's first argument in AX")
	}
	memory, free, err := mapper(code)
	if err != nil {
		return fmt.Errorf("executable memory was refused: %w", err)
	}
	m.memory = memory
	runtime.AddCleanup(m, func(free func()) { free() }, free)
	return nil
}

// entry makes the function that runs the code at an offset. The code checks no bounds, so the frame must have all the
// slots of its graph.
//
// The function is the code itself, since a wrapper would cost a third as much again as a typical run. That rests on Go's
// internal ABI (cmd/compile/abi-internal.md): a func value points to an object whose first word is the address of its code,
// and the first argument comes in AX. The runtime cannot stop a goroutine in code that it does not know, so no collection
// ends, and no mapping is freed, during a run.
func (m *mapping) entry(offset int) func(*fn.Frame) {
	object := &struct {
		code  *byte
		owner *mapping
	}{&m.memory[offset], m}
	return *(*func(*fn.Frame))(unsafe.Pointer(&object))
}

// entryFits tries entry on code that touches no memory, so that a Go with another ABI gets closures and not a crash.
var entryFits = sync.OnceValue(func() bool {
	memory, free, err := Map([]byte{0x48, 0xff, 0xc0, 0xc3}) // INCQ AX; RET
	if err != nil {
		return true // The caller's own mapping will be refused too, and it reports that.
	}
	defer free()
	entry := (&mapping{memory}).entry(0)
	increment := *(*func(uint64) uint64)(unsafe.Pointer(&entry))
	return increment(1<<40) == 1<<40+1
})
