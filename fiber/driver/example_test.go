package driver_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// store is a driver that looks up the field key of each op.
type store map[string]string

type session struct {
	store
	ops []*workload.Op
}

func (s store) Open(_ context.Context, ops []*workload.Op) (driver.Session, error) {
	return session{s, ops}, nil
}

func (s session) Do(_ context.Context, op int, args []kernel.Value) (driver.Reply, error) {
	field, _ := driver.Field(s.ops[op], "key")
	key, err := driver.AppendText(nil, field.Template, args)
	if err != nil {
		return driver.Reply{}, err
	}
	value, ok := s.store[string(key)]
	if !ok {
		return driver.Reply{}, &driver.Error{Name: "NotFound", Err: errors.New("no such key")}
	}
	return driver.Reply{Body: []byte(value)}, nil
}

func (session) Close() error { return nil }

// A driver usually goes in actors.Load. Here its session is called directly, as a fiber would.
func Example() {
	w, err := workload.Load("w.yaml", []byte(`ops: {get: {key: "user/{cycle}"}}`), workload.Options{})
	if err != nil {
		log.Fatal(err)
	}
	p, err := w.Plan(plan.Host{})
	if err != nil {
		log.Fatal(err)
	}
	s, err := store{"user/7": "Ada"}.Open(context.Background(), p.Root.Children[0].Phase.Ops)
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	for _, cycle := range []int{7, 8} {
		v, _ := kernel.ValueOf(cycle)
		reply, err := s.Do(context.Background(), 0, []kernel.Value{v})
		fmt.Printf("%q %v\n", reply.Body, err)
	}
	// Output:
	// "Ada" <nil>
	// "" NotFound: no such key
}
