package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/kernel/link"
	"github.com/pdrun/pdrun/scopetree/workload/plan"
)

// Pool is a coordinator's workers. It goes in the Workers field of [actors.Load], and runs one workload, a phase at a time.
type Pool struct {
	config  Config
	log     *log.Logger
	node    node
	changed chan struct{}
	stop    chan struct{}
	ticking sync.WaitGroup
	closing sync.Once

	// running is held for the whole of a phase, and guards the workload and the size of the bundle as last sent.
	running    sync.Mutex
	workload   *plan.Plan
	bundleSize int

	mu sync.Mutex
	// members are the live workers, and lost says what became of the others.
	members []*member
	lost    []error
	// serving is set from the end of Dial to the start of Close.
	serving bool
	phases  uint64
	phase   *phase
}

// member is a worker in session, and its part in the current phase.
type member struct {
	peer
	holding     *holding
	ready, done bool
}

func newLog(w io.Writer) *log.Logger {
	if w == nil {
		w = io.Discard
	}
	return log.New(w, "", 0)
}

// Dial starts a session with each worker, and fails unless all accept. The caller must Close the pool.
func Dial(ctx context.Context, c Config) (*Pool, error) {
	secure, err := c.TLS.load()
	if err != nil {
		return nil, err
	}
	if c.Listen != "" {
		if c.Listen, err = checkAddress(c.Listen, secure != nil); err != nil {
			return nil, err
		}
	}
	workers, local, err := reach(ctx, c.Workers, secure)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	c.Bundle = cmp.Or(c.Bundle, link.NewBundle())
	pool := &Pool{config: c, log: newLog(c.Log), changed: make(chan struct{}, 1), stop: make(chan struct{})}
	if err := pool.node.start(cmp.Or(c.Listen, net.JoinHostPort(local, "0")), secure, secure, pool); err != nil {
		return nil, err
	}
	replyTo := pool.node.address()
	if host, port, _ := net.SplitHostPort(replyTo); net.ParseIP(host).IsUnspecified() {
		replyTo = net.JoinHostPort(local, port)
	}
	pool.mu.Lock()
	for _, address := range workers {
		m := &member{peer: peer{node: &pool.node, address: address, session: rand.Text(), heard: time.Now()}}
		pool.members = append(pool.members, m)
		m.send(message{Kind: kindHello, Version: c.Version, ReplyTo: replyTo})
	}
	pool.ticking.Go(pool.tick)
	pool.await(ctx, func() bool { return pool.all(func(m *member) bool { return m.received > 0 }) })
	err = cmp.Or(ctx.Err(), errors.Join(pool.lost...))
	pool.serving = err == nil
	pool.mu.Unlock()
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return pool, nil
}

// reach checks and probes the workers' addresses, and gives the local host that reaches the first.
func reach(ctx context.Context, given []string, secure *tls.Config) (workers []string, local string, _ error) {
	if len(given) == 0 {
		return nil, "", errors.New("no workers are given")
	}
	for _, address := range given {
		address, err := checkAddress(address, secure != nil)
		if err != nil {
			return nil, "", err
		}
		if slices.Contains(workers, address) {
			return nil, "", fmt.Errorf("worker %s is given twice", address)
		}
		workers = append(workers, address)
	}
	locals, errs := make([]string, len(workers)), make([]error, len(workers))
	var probes sync.WaitGroup
	for i, address := range workers {
		probes.Go(func() {
			if locals[i], errs[i] = probe(ctx, address, secure); errs[i] != nil {
				errs[i] = fmt.Errorf("worker %s: %w", address, errs[i])
			}
		})
	}
	probes.Wait()
	return workers, locals[0], errors.Join(errs...)
}

// Close ends the sessions, which frees the workers for others. It may be called again.
func (pool *Pool) Close() error {
	pool.closing.Do(func() {
		close(pool.stop)
		pool.ticking.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		pool.mu.Lock()
		pool.serving = false
		pool.broadcast(kindBye)
		pool.await(ctx, func() bool { return len(pool.members) == 0 })
		for _, m := range slices.Clone(pool.members) {
			pool.lose(m, "the pool is closed")
		}
		pool.mu.Unlock()
		pool.node.close()
	})
	return nil
}

// await lets go of the lock until something holds, or ctx ends.
func (pool *Pool) await(ctx context.Context, holds func() bool) {
	for ctx.Err() == nil && !holds() {
		pool.mu.Unlock()
		select {
		case <-pool.changed:
		case <-ctx.Done():
		}
		pool.mu.Lock()
	}
}

func (pool *Pool) all(holds func(*member) bool) bool {
	return !slices.ContainsFunc(pool.members, func(m *member) bool { return !holds(m) })
}

func (pool *Pool) broadcast(k kind) {
	for _, m := range pool.members {
		m.send(message{Kind: k, Phase: pool.phases})
	}
}

func (pool *Pool) tick() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for {
		select {
		case <-pool.stop:
			return
		case <-ticker.C:
		}
		pool.mu.Lock()
		pool.deal()
		for _, m := range slices.Clone(pool.members) {
			switch silent := time.Since(m.heard) > poolPatience; {
			case silent && m.received == 0:
				pool.dismiss(m, fmt.Sprintf("it did not answer; it must be able to dial this process back, at %s", pool.node.address()))
			case silent:
				pool.dismiss(m, fmt.Sprintf("it was silent for %v", poolPatience))
			case time.Since(m.spoke) >= idleBeat:
				m.send(message{Kind: kindBeat})
			}
		}
		pool.mu.Unlock()
	}
}

func (pool *Pool) receive(got message) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	i := slices.IndexFunc(pool.members, func(m *member) bool { return m.session == got.Session })
	if i < 0 {
		return // It is from a stranger, or from a worker that was given up.
	}
	switch m := pool.members[i]; {
	case got.Kind == kindRefused:
		pool.lose(m, "refused: "+got.Error)
	case got.Kind == kindBye:
		pool.lose(m, "it left")
	case !m.hear(got):
		pool.dismiss(m, "a message from it was lost")
	case got.Kind == kindReport && pool.phase != nil && got.Phase == pool.phases:
		pool.settle(m, got.Progress)
	case got.Seq == 1:
		nudge(pool.changed)
	}
}

func (pool *Pool) broken(address string) {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if i := slices.IndexFunc(pool.members, func(m *member) bool { return m.address == address }); i >= 0 {
		pool.lose(pool.members[i], "its connection closed")
	}
}

// dismiss gives up a worker that may still be listening.
func (pool *Pool) dismiss(m *member, why string) {
	m.send(message{Kind: kindBye})
	pool.lose(m, why)
}

func (pool *Pool) lose(m *member, why string) {
	pool.members = slices.DeleteFunc(pool.members, func(other *member) bool { return other == m })
	pool.lost = append(pool.lost, fmt.Errorf("worker %s: %s", m.address, why))
	if pool.serving {
		pool.log.Printf("lost worker %s: %s; %d left", m.address, why, len(pool.members))
	}
	if pool.phase != nil && !m.done {
		pool.phase.orphan(m.holding)
	}
	nudge(pool.changed)
}
