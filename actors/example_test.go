package actors_test

import (
	"context"
	"fmt"
	"os"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/emit"
)

// Eight fibers of an inner scope add to a counter that the outer scope owns. No update is lost.
func Example() {
	rt, err := actors.Start(map[string]any{"step": 2})
	if err != nil {
		panic(err)
	}
	defer func() { _ = rt.Close() }()

	phase, err := rt.Root().Child("phase", "shared total := 0")
	if err != nil {
		panic(err)
	}
	op, err := phase.Child("op", "total := total + step")
	if err != nil {
		panic(err)
	}
	report, err := op.Run(context.Background(), actors.Job{Cycles: 1000, Fibers: 8})
	if err != nil {
		panic(err)
	}
	total, err := phase.Pull("total")
	if err != nil {
		panic(err)
	}
	fmt.Println(op.Path(), "ran", report.Cycles, "cycles; total is", total)
	// Output: /phase/op ran 1000 cycles; total is 2000
}

func ExampleScope_Write() {
	rt, err := actors.Start(map[string]any{"first": 100})
	if err != nil {
		panic(err)
	}
	defer func() { _ = rt.Close() }()

	users, err := rt.Root().Child("users", `
		id := first + cycle
		name := "user-{id}"
	`)
	if err != nil {
		panic(err)
	}
	if _, err := users.Write(context.Background(), os.Stdout, actors.Rows{Cycles: 3, Format: emit.JSONL()}); err != nil {
		panic(err)
	}
	// Output:
	// {"id":100,"name":"user-100"}
	// {"id":101,"name":"user-101"}
	// {"id":102,"name":"user-102"}
}

func ExampleRowsOf() {
	r, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer r.Close()
	users, err := r.Root().Child("users", `
		user_id := cycle + 1
		mail := "user{user_id}@example.com"
	`)
	if err != nil {
		panic(err)
	}
	type user struct {
		UserID uint64
		Email  string `polydat:"mail"`
	}
	for u, err := range actors.RowsOf[user](context.Background(), users, actors.Rows{Cycles: 2}) {
		fmt.Println(u.UserID, u.Email, err)
	}
	// Output:
	// 1 user1@example.com <nil>
	// 2 user2@example.com <nil>
}
