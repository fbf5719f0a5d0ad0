// Package remote spreads the phases of a workload over worker processes.
//
// [Listen] starts a worker, and [Dial] gives the coordinator a pool of them, for the Workers field of [actors.Load]. The
// coordinator sends the workload with the files and variables that it read, leases out each phase's work, and merges
// what the workers measure. Each side must be able to dial the other. Only this package links gRPC.
//
// The first Listen or Dial in a process sets gRPC's global logger and puts it back, so a host that uses gRPC itself should
// make that call before it opens connections.
package remote

import (
	"io"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/fiber/driver"
	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/kernel/link"
)

// TLS names the PEM files for mutual TLS. Its zero value means none, which is allowed only on loopback. Each side both
// dials and listens, so a certificate must be good for a client and a server. A worker's must name the host it is dialled by.
type TLS struct{ CertFile, KeyFile, CAFile string }

// WorkerConfig describes a worker.
type WorkerConfig struct {
	// Listen is HOST:PORT. A bare port or an empty host means loopback.
	Listen string
	TLS    TLS
	// Version must be the coordinator's.
	Version string
	// Runtime makes the runtime of each session, which the worker closes. If nil, it is [actors.Start].
	Runtime func(opts ...kernel.Option) (*actors.Runtime, error)
	// Drivers makes the drivers of each session. They must read files and variables only through the bundle.
	Drivers func(b *link.Bundle) map[string]driver.Driver
	// Log, if set, gets a line for each event.
	Log io.Writer
}

// Config describes a coordinator.
type Config struct {
	// Workers are their addresses. A bare port or an empty host means loopback.
	Workers []string
	// Listen is the address that workers dial back. By default it is any port on loopback or, with TLS, on the local
	// address that reaches the first worker.
	Listen string
	TLS    TLS
	// Version must be the workers'.
	Version string
	// Libs and Strict stand for [kernel.WithLib] and [kernel.WithStrict] on the workers. The coordinator's runtime keeps its
	// own options to itself, and sends only those of its consts that the workload uses.
	Libs   []string
	Strict bool
	// Bundle records all that the workload reads.
	Bundle *link.Bundle
	// Log, if set, gets a line for each worker that is lost.
	Log io.Writer
}
