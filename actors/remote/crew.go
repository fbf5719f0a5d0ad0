package remote

import (
	"context"
	"errors"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/load"
)

// Crew is a coordinator's workers.
type Crew struct{}

// Dial starts a session with each worker.
func Dial(context.Context, Config) (*Crew, error) { return nil, errors.ErrUnsupported }

// Run implements [actors.Crew].
func (*Crew) Run(context.Context, actors.Assignment, *load.Job, func(time.Time)) error {
	return errors.ErrUnsupported
}

// Close ends the sessions.
func (*Crew) Close() error { return nil }
