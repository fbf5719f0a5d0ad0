package load_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/fiber/load"
	"github.com/pdrun/pdrun/scopetree"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}

// One phase is run on one fiber, by the steps that actors.Runtime.RunWorkload takes for each.
func Example() {
	w := must(workload.Load("w.yaml", []byte(`phases: {greet: {cycles: 2, ops: "hello {cycle}"}}`), workload.Options{}))
	node := w.Root.Children[0]
	params := must(must(scopetree.NewRoot(nil)).Child("params", "", w.Options()...))
	src, program := w.NodeProgram(node)
	scope := must(params.Child(node.Name, src, program))
	plan := node.Phase.Ops[0]
	op := must(load.NewOp(plan, must(scope.Child("op", "", w.OpProgram(plan))), stdout.New(os.Stdout)))

	ctx := context.Background()
	job := load.NewJob(ctx, load.Phase{
		Workload: w, Plan: node.Phase, Scope: scope, Ops: []*load.Op{op},
		Schedule: must(w.Schedule(node.Phase, scope)), Totals: &load.Totals{},
	})
	job.Fibers(1)
	_, err := job.NewFiber(0).Step(ctx)
	err = errors.Join(err, job.Close())
	fmt.Println(job.Report(err == nil).Count, "ops")
	// Output:
	// hello 0
	// hello 1
	// 2 ops
}
