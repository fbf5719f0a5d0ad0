package remote

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/actors/internal/wire"
	"github.com/pdrun/pdrun/kernel"
)

var errStopping = errors.New("the worker is stopping")

// Worker runs shares of phases for one coordinator at a time.
type Worker struct {
	config WorkerConfig
	log    *log.Logger
	node   node

	mu     sync.Mutex
	latest *session
	closed bool
}

// Listen starts a worker. The caller must Close it.
func Listen(c WorkerConfig) (*Worker, error) {
	secure, err := c.TLS.load()
	if err != nil {
		return nil, err
	}
	address, err := checkAddress(cmp.Or(c.Listen, "0"), secure != nil)
	if err != nil {
		return nil, err
	}
	if c.Drivers == nil {
		return nil, errors.New("a worker needs drivers")
	}
	if c.Runtime == nil {
		c.Runtime = func(opts ...kernel.Option) (*actors.Runtime, error) { return actors.Start(nil, opts...) }
	}
	w := &Worker{config: c, log: newLog(c.Log)}
	w.node = node{takes: &wire.Order{}, patience: workerPatience, client: anyName(secure), admit: w.admit}
	if err := w.node.listen(address, secure); err != nil {
		return nil, err
	}
	return w, nil
}

// Addr is the address that the worker listens on.
func (w *Worker) Addr() string { return w.node.listener.Addr().String() }

// Close stops the worker, and returns when its fibers have stopped. A coordinator takes it for lost. It may be called again.
func (w *Worker) Close() error {
	w.mu.Lock()
	w.closed = true
	s := w.latest
	w.mu.Unlock()
	if s != nil {
		s.cut(errStopping)
		defer func() { <-s.cleared }()
	}
	w.node.close()
	return nil
}

func (w *Worker) admit(g greeting) (*channel, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	address, err := checkAddress(g.replyTo, w.node.client != nil)
	switch {
	case g.version != w.config.Version:
		err = fmt.Errorf("the worker has version %q and the coordinator %.100q; they must be the same", w.config.Version, g.version)
	case err != nil || address == w.Addr():
		err = errors.New("the worker cannot dial the coordinator back there")
	case w.closed:
		err = errStopping
	case w.latest != nil && w.latest.life.Err() == nil:
		err = errors.New("the worker is busy with the coordinator at " + w.latest.address)
	default:
		w.log.Printf("session with %s started", address)
		w.latest = startSession(w, w.node.newChannel(address, greeting{secret: g.secret, version: g.version}), w.latest)
		return w.latest.channel, nil
	}
	w.log.Printf("refused %.100q: %v", g.replyTo, err)
	return nil, err
}
