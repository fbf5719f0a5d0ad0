// Package quiet makes the actor systems that pdrun runs on.
package quiet

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"
)

// NewSystem makes a system that logs nothing, and has no goroutine once its actors have stopped. Its actors must not use
// Watch or futures, since no dead letter is answered.
func NewSystem() *actor.ActorSystem {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	// The library's own subscribers start a timer's goroutine for a dead letter, which a fiber's last step may be.
	system.EventStream = eventstream.NewEventStream()
	return system
}
