//go:build linux && amd64 && !purego

package native

import (
	"fmt"
	"runtime"
	"syscall"

	"github.com/pdrun/pdrun/kernel/internal/fn"
)

// call runs code with the address of a frame's words in DI.
//
//go:noescape
func call(code *byte, words *uint64)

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
type mapping struct {
	memory []byte
	// slots is the number of words that the code may touch.
	slots int
}

func (m *mapping) load(code []byte, mapper Mapper) error {
	memory, free, err := mapper(code)
	if err != nil {
		return fmt.Errorf("executable memory was refused: %w", err)
	}
	m.memory = memory
	runtime.AddCleanup(m, func(free func()) { free() }, free)
	return nil
}

// entry makes the function that runs the code at an offset.
func (m *mapping) entry(offset int) func(*fn.Frame) {
	code, last := &m.memory[offset], m.slots-1
	return func(f *fn.Frame) {
		_ = f.Words[last] // Machine code checks no bounds.
		call(code, &f.Words[0])
		runtime.KeepAlive(m)
	}
}
