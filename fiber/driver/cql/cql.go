// Package cql is the driver of the adapter "cql": it runs each op on Apache Cassandra.
//
// An op has the field prepared, whose wires are bound values, or raw, whose wires are written as constants. A wire that
// stands where a name belongs must hold a name, and is pasted. The reply's body is an array of row objects.
// docs/cql.md has the settings, the other fields and the names of errors.
//
// The fibers of a phase share one connection to each node. An attempt is sent once: the library's retries and speculative
// executions are off. It sends a statement again only if the node, without running it, asks to have it prepared again.
package cql

import (
	"context"
	"slices"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/tlsfiles"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
	"github.com/pdrun/pdrun/scopetree/workload/sqllex"
)

// New returns the driver, which is also a [driver.Declarer] and a [driver.Checker]. Runs may share it.
func New(opts ...Option) driver.Driver {
	d := &cql{}
	for _, opt := range opts {
		opt(d)
	}
	return d
}

// Option changes the driver that [New] makes.
type Option func(*cql)

// WithBundle has the driver read its certificates through a bundle, so that workers get them too.
func WithBundle(b *link.Bundle) Option { return func(d *cql) { d.bundle = b } }

type cql struct {
	bundle  *link.Bundle
	clients clients
}

func (*cql) Declare() workload.Declaration {
	fields := []workload.FieldDeclaration{{Name: "batch", Batch: true}, {Name: "max_batch_size", Batch: true}}
	for _, name := range statementFields() {
		fields = append(fields, workload.FieldDeclaration{Name: name, Alone: true, SQL: sqllex.CQL()})
	}
	for _, name := range append(optionNames(), "batchtype") {
		fields = append(fields, workload.FieldDeclaration{Name: name})
	}
	return workload.Declaration{
		Settings: slices.Concat([]string{
			"hosts", "host", "port", "keyspace", "connect_keyspace", "datacenter", "username", "password", "connect_timeout",
			"reconnect_base_delay", "max_body", "tls", "ca_file", "cert_file", "key_file", "server_name", "insecure",
		}, optionNames(), refusedSettings()),
		Aliases: map[string]string{"host": "hosts"},
		Fields:  fields,
		Secrets: func(setting, value string) []string {
			if setting == "password" {
				return []string{value}
			}
			return nil
		},
		Files:       tlsfiles.Paths,
		BorrowsArgs: true,
	}
}

func (d *cql) Settings() []string { return d.Declare().Settings }

func (d *cql) Check(op *workload.Op) error {
	t, err := readTarget(op)
	if err != nil {
		return err
	}
	if _, err := t.tlsConfig(d.bundle, op.Offset); err != nil {
		return err
	}
	_, err = compile(op)
	return err
}

func (*cql) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	p, err := compile(op)
	if err != nil {
		return "", err
	}
	return p.describe(args)
}

func (d *cql) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{clients: &d.clients}
	longest := defaultTimeout
	for _, op := range ops {
		p, err := compile(op)
		if err != nil {
			return nil, err
		}
		s.ops, longest = append(s.ops, readyOp{plan: p}), max(longest, p.options.longestTimeout())
	}
	for i, op := range ops {
		t, err := readTarget(op)
		if err == nil {
			s.ops[i].client, err = d.clients.take(clientKey{t, ops[0]}, func() (*client, error) {
				config, err := t.tlsConfig(d.bundle, op.Offset)
				if err != nil {
					return nil, err
				}
				return newClient(t, config, longest), nil
			})
		}
		if err != nil {
			s.release()
			return nil, err
		}
	}
	for _, op := range s.ops {
		op.client.awaitFirstDial(ctx)
	}
	return s, nil
}
