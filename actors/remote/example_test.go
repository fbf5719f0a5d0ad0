package remote_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/remote"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func must[T any](x T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return x
}

func drivers(b *link.Bundle) map[string]driver.Driver {
	return map[string]driver.Driver{"http": httpdriver.New(httpdriver.WithBundle(b))}
}

// The worker is in this process for brevity. It would run on another machine, with TLS.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	worker := must(remote.Listen(remote.WorkerConfig{Version: "1", Drivers: drivers}))
	defer worker.Close()

	// All that the workload reads goes through the bundle, which travels with it.
	ctx, bundle := context.Background(), link.NewBundle()
	source := []byte(`phases: {read: {adapter: http, cycles: 100, ops: {get: {uri: "/users/{cycle}"}}}}`)
	overrides, own := map[string]string{"base_url": server.URL}, drivers(bundle)
	w := must(workload.Load("w.yaml", source, workload.Options{Overrides: overrides, Adapters: driver.Adapters(own), Getenv: bundle.LookupEnv}))
	pool := must(remote.Dial(ctx, remote.Config{Workers: []string{worker.Addr()}, Version: "1", Bundle: bundle}))
	defer pool.Close()

	rt := must(actors.Start(nil, link.WithBundle(bundle)))
	defer rt.Close()
	phase := must(rt.RunWorkload(ctx, actors.Load{Workload: w, Drivers: own, Workers: pool.Workers()})).Phases[0]
	fmt.Println(phase.Count, "ops,", phase.Errors, "errors,", phase.Workers, "worker")
	// Output: 100 ops, 0 errors, 1 worker
}
