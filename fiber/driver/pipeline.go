package driver

import (
	"context"

	"github.com/pdrun/pdrun/kernel"
)

// Call is the arguments of one [Session.Do].
type Call struct {
	Op   int
	Args []kernel.Value
}

// Pipeliner is a session that can send several calls of a transaction without waiting for each reply.
type Pipeliner interface {
	// DoAll has the effect of Do for each call in turn, and gives each reply to take. It returns the first error, of a call
	// or of take. Later statements may have run by then, but a commit must not follow a call that failed. Take refuses no
	// reply of a list that has a commit, and no list has a rollback.
	DoAll(ctx context.Context, calls []Call, take func(Reply) error) error
}
