package stdout_test

import (
	"context"
	"os"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // The example runs a workload as an embedder does.
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func Example() {
	const source = `
params: {format: csv, header: true}
phases:
  list:
    cycles: 3
    ops:
      row: {id: "{cycle}", label: "item {cycle}, boxed"}
`
	d := stdout.New(os.Stdout)
	w, err := workload.Load("example.yaml", []byte(source), workload.Options{
		Declarations: driver.Declarations(map[string]driver.Driver{"stdout": d}),
	})
	if err != nil {
		panic(err)
	}
	r, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer r.Close()
	load := actors.Load{Workload: w, Drivers: map[string]driver.Driver{"stdout": d}}
	if _, err := r.RunWorkload(context.Background(), load); err != nil {
		panic(err)
	}
	// Output:
	// id,label
	// 0,"item 0, boxed"
	// 1,"item 1, boxed"
	// 2,"item 2, boxed"
}
