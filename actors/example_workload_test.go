package actors_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// printer is a whole driver, and its own session.
type printer struct{ ops []*workload.Op }

func (printer) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	return printer{ops}, nil
}

func (p printer) Do(_ context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	fmt.Println(p.ops[op].Name, args)
	return driver.Reply{}, nil
}

func (printer) Close() error { return nil }

func ExampleRuntime_RunWorkload() {
	const source = `
bindings: "key := hash(cycle) % 100"
phases:
  mixed:
    adapter: printer
    thresholds: ["errors < 1"]
    ops:
      get: {key: "{key}", ratio: 2}
      put: {key: "{key}", value: "{key * 2}"}
`
	drivers := map[string]driver.Driver{"printer": printer{}}
	w, err := workload.Load("example.yaml", []byte(source), workload.Options{Adapters: driver.Adapters(drivers)})
	if err != nil {
		log.Fatal(err)
	}
	r, err := actors.Start(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	report, err := r.RunWorkload(context.Background(), actors.Load{Workload: w, Drivers: drivers})
	fmt.Println(report.Held(), err)
	// Output:
	// get [35]
	// put [65 130]
	// get [10]
	// true <nil>
}
