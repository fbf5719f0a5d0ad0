package tile

import (
	"context"
	"fmt"

	"github.com/pdrun/pdrun/kernel/internal/comprehension/order"
)

// maxSearch is the limit on the search for a projection's tuples, which a "where" could make all but endless.
const maxSearch = 1 << 25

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
	s.left -= order.StepsPerPoll
	return nil
}
