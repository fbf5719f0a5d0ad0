package fiber_test

import (
	"context"
	"log"
	"os"

	"github.com/pdrun/pdrun/fiber"
	"github.com/pdrun/pdrun/scopetree"
)

// A job can be run without actors: make a fiber, and step it until it has no more to do.
func Example() {
	root, err := scopetree.NewRoot(nil)
	if err != nil {
		log.Fatal(err)
	}
	scope, err := root.Child("squares", "square := cycle * cycle")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	job, err := fiber.Write(ctx, scope, os.Stdout, fiber.Rows{Start: 2, Cycles: 3})
	if err != nil {
		log.Fatal(err)
	}
	defer job.Close()
	f := job.NewFiber(0)
	for more := true; more; {
		if more, err = f.Step(ctx); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// square
	// 4
	// 9
	// 16
}
