package httpdriver_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/pdrun/pdrun/actors" //nolint:depguard // The example runs a workload as an embedder does.
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/httpdriver"
	"github.com/pdrun/pdrun/scopetree/workload"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Printf("%s %s %#q\n", r.Method, r.RequestURI, body)
		fmt.Fprint(w, `{"id": 7}`)
	}))
	defer server.Close()

	const source = `
params: {name: Ada & Co}
phases:
  signup:
    adapter: http
    ops:
      create: {method: POST, uri: /users, body: {name: "{name}"}, capture: {id: /id}}
      fetch: {uri: "/users/{id}?as={name}"}
`
	d := httpdriver.New()
	w, err := workload.Load("example.yaml", []byte(source), workload.Options{
		Overrides:    map[string]string{"base_url": server.URL},
		Declarations: driver.Declarations(map[string]driver.Driver{"http": d}),
	})
	if err != nil {
		panic(err)
	}
	r, err := actors.Start(nil)
	if err != nil {
		panic(err)
	}
	defer r.Close()
	load := actors.Load{Workload: w, Drivers: map[string]driver.Driver{"http": d}}
	if _, err := r.RunWorkload(context.Background(), load); err != nil {
		panic(err)
	}
	// Output:
	// POST /users `{"name":"Ada & Co"}`
	// GET /users/7?as=Ada%20%26%20Co ``
}
