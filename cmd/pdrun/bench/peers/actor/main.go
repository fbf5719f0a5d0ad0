// Command actor is the least that a protoactor program can do: it has one actor print one line.
package main

import (
	"fmt"
	"log/slog"

	"github.com/asynkron/protoactor-go/actor" //nolint:depguard // A bare actor is the peer of the command.
)

func main() {
	system := actor.NewActorSystem(
		actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	printed := make(chan struct{})
	system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		if _, ok := ctx.Message().(*actor.Started); ok {
			fmt.Println("started")
			close(printed)
		}
	}))
	<-printed
}
