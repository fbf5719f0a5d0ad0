// Package testkit is the driver of the adapter "testkit": a simulated server, with latency, capacity and errors, so that a
// workload can be tried without a real one.
//
// It prints each op as package stdout does, and then answers as the op's result-* fields say. docs/adapters.md lists them.
package testkit

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/stdout"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// New returns a driver that prints to w, as that of [stdout.New] does. Each op of each run has a server of its own. The
// driver is also a [driver.Declarer], a [driver.Checker] and a [driver.RunStarter].
func New(w io.Writer, opts ...stdout.Option) driver.Driver { return newKit(stdout.New(w, opts...)) }

// printer is all that the stdout driver is.
type printer interface {
	driver.Driver
	driver.Declarer
	driver.Checker
	driver.RunStarter
	io.Closer
}

type kit struct {
	printer
	mu      sync.Mutex
	servers map[*workload.Op]*server
}

func newKit(d driver.Driver) *kit {
	p, _ := d.(printer)
	return &kit{printer: p, servers: map[*workload.Op]*server{}}
}

func (k *kit) StartRun() (driver.Driver, func(completed bool) error) {
	run, end := k.printer.StartRun()
	return newKit(run), end
}

func (k *kit) Declare() workload.Declaration {
	d := k.printer.Declare()
	d.Settings = append(d.Settings, "timeout")
	d.Fields = append(d.Fields, workload.FieldDeclaration{Name: bodyField})
	for _, name := range slices.Sorted(maps.Keys(parsers())) {
		d.Settings, d.Fields = append(d.Settings, name), append(d.Fields, workload.FieldDeclaration{Name: name})
	}
	d.WhyLocal, d.WhyOpIsLocal = "", whyLocal
	return d
}

// whyLocal keeps an op from workers if its output or its server's queue would be split among them.
func whyLocal(op *workload.Op) string {
	has := func(name string) bool {
		_, isSetting := op.Settings[name]
		return isSetting || slices.ContainsFunc(op.Fields, func(f workload.Field) bool { return f.Name == name })
	}
	switch {
	case printed(op).Settings["stdout"] != "silent" || has("filename"):
		return "it prints"
	case has("result-capacity") || has("result-overload") && !has("result-load"):
		return "its server's queue is simulated in one process"
	default:
		return ""
	}
}

func (k *kit) Settings() []string { return k.Declare().Settings }

func (k *kit) Check(op *workload.Op) error {
	_, err := newScript(op)
	if err != nil {
		return err
	}
	return k.printer.Check(printed(op))
}

func (k *kit) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	return k.printer.Describe(printed(op), args)
}

func (k *kit) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{}
	var shown []*workload.Op
	for _, op := range ops {
		script, err := newScript(op)
		if err != nil {
			return nil, err
		}
		s.ops, shown = append(s.ops, servedOp{script, k.server(op)}), append(shown, printed(op))
	}
	var err error
	if s.Session, err = k.printer.Open(ctx, shown); err != nil {
		return nil, err
	}
	return s, nil
}

func (k *kit) server(op *workload.Op) *server {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.servers[op] == nil {
		k.servers[op] = &server{}
	}
	return k.servers[op]
}

// printed gives the op without the fields and settings that are for the server.
func printed(op *workload.Op) *workload.Op {
	p := *op
	p.Fields = slices.DeleteFunc(slices.Clone(op.Fields), func(f workload.Field) bool { return strings.HasPrefix(f.Name, prefix) })
	p.Settings = map[string]string{}
	for name, text := range op.Settings {
		if name != "timeout" && !strings.HasPrefix(name, prefix) {
			p.Settings[name] = text
		}
	}
	if len(p.Fields) == 0 {
		p.Settings["stdout"] = "silent"
	}
	return &p
}
