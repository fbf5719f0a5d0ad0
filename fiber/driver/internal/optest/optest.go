// Package optest makes ops for the tests of drivers.
package optest

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Op loads an op from one line of YAML, whose holes may be {v} and {n}. Each setting is "name=value".
func Op(t testing.TB, fields string, settings ...string) *workload.Op {
	t.Helper()
	source := "bindings: |\n  v := cycle\n  n := cycle\nops:\n  only: {" + fields + "}\n"
	w, err := workload.Load("test.yaml", []byte(source), workload.Options{Adapters: map[string][]string{"stdout": nil}})
	require.NoError(t, err)
	p, err := w.Plan(plan.Host{})
	require.NoError(t, err)
	op := p.Root.Children[0].Phase.Ops[0]
	op.Settings = map[string]string{}
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		op.Settings[name] = value
	}
	return op
}

// Args fills each {n} of an op with the least i64, and each {v} with v. A nil v is None.
func Args(t testing.TB, op *workload.Op, v any) []kernel.Value {
	t.Helper()
	args := make([]kernel.Value, len(op.Holes))
	for i, hole := range op.Holes {
		var err error
		if hole.Value == "n" {
			args[i], err = kernel.ValueOf(int64(-1 << 63))
		} else if v != nil {
			args[i], err = kernel.ValueOf(v)
		}
		require.NoError(t, err)
	}
	return args
}

// Open makes a session that ends with the test.
func Open(t testing.TB, d driver.Driver, ops ...*workload.Op) driver.Session {
	t.Helper()
	s, err := d.Open(t.Context(), ops)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() }) // A test that cares closes it first.
	return s
}

// Do performs one op in a session of its own, and gives the reply's body.
func Do(t testing.TB, d driver.Driver, op *workload.Op, v any) (string, error) {
	t.Helper()
	s := Open(t, d, op)
	reply, err := s.Do(t.Context(), 0, Args(t, op, v))
	require.NoError(t, s.Close())
	return string(reply.Body), err
}

// Failure requires an error of the given name.
func Failure(t testing.TB, err error, name string) *driver.Error {
	t.Helper()
	var failure *driver.Error
	require.ErrorAs(t, err, &failure)
	require.Equal(t, name, failure.Name, "%v", err)
	return failure
}

// DownServer gives the address of a server that hangs up on every client, until the test ends.
func DownServer(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			_ = conn.Close()
		}
	}()
	return l.Addr().String()
}
