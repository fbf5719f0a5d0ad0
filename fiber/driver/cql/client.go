package cql

import (
	"context"
	"crypto/tls"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/scopetree/workload"
)

// clients are those in use.
type clients struct {
	mu   sync.Mutex
	open map[clientKey]*client
}

// clientKey gives each phase clients of its own, so that none holds what was prepared for a table that is since gone.
type clientKey struct {
	target
	firstOp *workload.Op
}

func (cs *clients) take(key clientKey, create func() (*client, error)) (*client, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.open[key] == nil {
		c, err := create()
		if err != nil {
			return nil, err
		}
		if cs.open == nil {
			cs.open = map[clientKey]*client{}
		}
		cs.open[key], c.key = c, key
	}
	cs.open[key].users++
	return cs.open[key], nil
}

func (cs *clients) release(c *client) {
	cs.mu.Lock()
	c.users--
	last := c.users == 0
	if last {
		delete(cs.open, c.key)
	}
	cs.mu.Unlock()
	if last {
		c.close()
	}
}

// client is the connection to one cluster that fibers share. It is made again until that succeeds, and from then on the
// library keeps it up.
type client struct {
	key   clientKey
	users int

	target target
	tls    *tls.Config
	// longest is the longest timeout of any op.
	longest time.Duration
	closed  context.Context //nolint:containedctx // It is the client's own lifetime, which no caller's context spans.
	cancel  context.CancelFunc
	current atomic.Pointer[connection]
	first   *dial

	mu     sync.Mutex
	latest *dial
	// made has every connection, since ops may still be on their way in one that has been replaced.
	made []*connection
}

// dial is one try at connecting. Err is set before done is closed.
type dial struct {
	done chan struct{}
	err  error
}

func newClient(t target, config *tls.Config, longest time.Duration) *client {
	c := &client{target: t, tls: config, longest: longest}
	c.closed, c.cancel = context.WithCancel(context.Background())
	c.first = c.startDial(nil)
	return c
}

// startDial replaces a connection, or makes the first. It joins a dial that is under way, or that has done so already.
func (c *client) startDial(replaced *connection) *dial {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest != nil {
		select {
		case <-c.latest.done:
			if c.current.Load() != replaced {
				return c.latest
			}
		default:
			return c.latest
		}
	}
	d := &dial{done: make(chan struct{})}
	c.latest = d
	go func() { // The library's connecting takes no context.
		defer close(d.done)
		made, err := c.connect()
		if err != nil {
			d.err = dialError{err}
			return
		}
		c.made = append(c.made, made)
		c.current.Store(made)
	}()
	return d
}

func (d *dial) wait(ctx context.Context) error {
	select {
	case <-d.done:
		return d.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// awaitFirstDial keeps connecting out of the first op's latency. If it fails, Do tries again, and there the failure is counted.
func (c *client) awaitFirstDial(ctx context.Context) { _ = c.first.wait(ctx) }

func (c *client) connection(ctx context.Context) (*connection, error) {
	if c.current.Load() == nil {
		if err := c.startDial(nil).wait(ctx); err != nil {
			return nil, err
		}
	}
	return c.current.Load(), nil
}

// lookForKeyspace connects again if the keyspace has been created, as a workload's first op often does. It gives the
// op's own error, with the cause if that may be the keyspace.
func (c *client) lookForKeyspace(ctx context.Context, used *connection, opErr error) error {
	switch found, err := hasKeyspace(ctx, used.Session, c.target.keyspace); {
	case found:
		_ = c.startDial(used).wait(ctx) // The next op that needs the keyspace looks again.
	case err == nil && isInvalid(opErr):
		return fmt.Errorf("%w (the keyspace '%s' does not exist)", opErr, c.target.keyspace)
	}
	return opErr
}

func (c *client) close() {
	c.cancel()
	<-c.latest.done
	for _, made := range c.made {
		made.Close()
	}
}
