// Package redis is the driver of the adapter "redis": it sends each op to a Redis server, as one command or as a pipeline.
//
// Each fiber has one connection for each server, and each attempt is sent once. docs/redis.md has the settings, the fields
// and the names of errors.
package redis

import (
	"context"
	"strconv"
	"strings"

	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/fiber/driver/internal/tlsfiles"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// New returns the driver. It is also a [driver.Declarer] and a [driver.Checker].
func New(opts ...Option) driver.Driver {
	d := &redis{}
	for _, opt := range opts {
		opt(d)
	}
	return d
}

// Option is an argument of [New].
type Option func(*redis)

// WithBundle reads the files of ca_file, cert_file and key_file through b.
func WithBundle(b *link.Bundle) Option { return func(d *redis) { d.bundle = b } }

type redis struct{ bundle *link.Bundle }

func declaration() workload.Declaration {
	return workload.Declaration{
		Settings:    []string{"url", "timeout", "max_body", "ca_file", "cert_file", "key_file", "insecure"},
		Fields:      []workload.FieldDeclaration{{Name: "command", Alone: true}, {Name: "pipeline", Alone: true}, {Name: "binary"}, {Name: "idempotent"}},
		Secrets:     secrets,
		Files:       tlsfiles.Paths,
		BorrowsArgs: true,
	}
}

func (*redis) Declare() workload.Declaration { return declaration() }

func (*redis) Settings() []string { return declaration().Settings }

func (d *redis) Check(op *workload.Op) error {
	if _, err := newRequest(op); err != nil {
		return err
	}
	a, err := addressOf(op)
	if err == nil {
		_, err = a.resolve(d.bundle, op.Offset)
	}
	return err
}

// Describe gives a line for each command, with each argument in quotes.
func (*redis) Describe(op *workload.Op, args []kernel.Value) (string, error) {
	r, err := newRequest(op)
	if err == nil {
		err = r.bind(args)
	}
	if err != nil {
		return "", err
	}
	var lines []string
	for _, c := range r.commands {
		words := []string{c.name}
		for _, a := range c.arguments {
			words = append(words, quote(op, a.text))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return strings.Join(lines, "\n"), nil
}

// quote hides secrets first, since an escape would keep them from being found.
func quote(op *workload.Op, text []byte) string { return strconv.Quote(op.Redact(string(text))) }

func (d *redis) Open(ctx context.Context, ops []*workload.Op) (driver.Session, error) {
	s := &session{servers: map[address]*server{}}
	for _, op := range ops {
		if err := s.add(d.bundle, op); err != nil {
			return nil, err
		}
	}
	s.connectAll(ctx)
	return s, nil
}
