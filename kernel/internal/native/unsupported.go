//go:build !linux || !amd64 || purego

package native

import (
	"errors"

	"github.com/pdrun/pdrun/kernel/internal/cone"
	"github.com/pdrun/pdrun/kernel/internal/graph"
)

var errUnsupported = errors.New("it needs Linux on amd64, and a build without the purego tag")

// Lower always fails in this build.
func Lower(*graph.Graph, Mapper) (*cone.Plan, error) { return nil, errUnsupported }

// Reasons gives nothing, since no program is native in this build.
func Reasons(*graph.Graph) []Reason { return nil }

// Probe says why this build cannot run machine code.
func Probe(Mapper) error { return errUnsupported }

// Map always fails in this build.
func Map([]byte) (memory []byte, free func(), err error) { return nil, nil, errUnsupported }
