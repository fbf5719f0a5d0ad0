package tile

import (
	"context"
	"fmt"
)

const (
	// maxSearch is the limit on the search for a projection's tuples, which a "where" could make all but endless.
	maxSearch = 1 << 25
	// stepsPerPoll is how far a search goes between two looks at its context.
	stepsPerPoll = 1024
)

var errSearch = fmt.Errorf("the search for the projection's tuples passes the limit of %d steps", maxSearch)

// search counts how often it is polled. A deadline would make the outcome depend on the machine.
type search struct {
	context.Context //nolint:containedctx // It is a context.
	left            int
}

// Search gives a context that stops a comprehension after about so many steps. It is for one goroutine.
func Search(steps int) context.Context { return &search{context.Background(), steps} }

func (s *search) Err() error {
	if s.left < 0 {
		return errSearch
	}
	s.left -= stepsPerPoll
	return nil
}
