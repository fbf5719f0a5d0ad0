package remote

import (
	"errors"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/load"
)

// maxText keeps a report within a message, whatever a server puts in its errors.
const maxText = 8 << 10

// failure is a [load.Failure] as it travels.
type failure struct {
	Op, Name, Message string
	Cycle             uint64
}

// pack redacts before it clips, since half a secret would not be known for one.
func pack(f *load.Failure, redact func(string) string) failure {
	return failure{f.Op, f.Err.Name, clip(redact(f.Err.Err.Error())), f.Cycle}
}

func clip(text string) string { return text[:min(len(text), maxText)] }

func (f failure) unpack() *load.Failure {
	return &load.Failure{Op: f.Op, Cycle: f.Cycle, Err: &driver.Error{Name: f.Name, Err: errors.New(f.Message)}}
}
