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

	"github.com/pdrun/pdrun/kernel"
	"github.com/pdrun/pdrun/scopetree/workload"
)

// Crew is a coordinator's workers. It goes in the Crew field of [actors.Load], and runs one workload, a phase at a time.
type Crew struct {
	config  Config
	log     *log.Logger
	node    node
	changed chan struct{}
	stop    chan struct{}
	ticking sync.WaitGroup
	closing sync.Once

	// running is held for the whole of a phase, and guards the workload and the size of the bundle as last sent.
	running    sync.Mutex
	workload   *workload.Workload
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
	account     *account
	ready, done bool
}

func newLog(w io.Writer) *log.Logger {
	if w == nil {
		w = io.Discard
	}
	return log.New(w, "", 0)
}

// Dial starts a session with each worker, and fails unless all accept. The caller must Close the crew.
func Dial(ctx context.Context, c Config) (*Crew, error) {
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
	c.Bundle = cmp.Or(c.Bundle, kernel.NewBundle())
	crew := &Crew{config: c, log: newLog(c.Log), changed: make(chan struct{}, 1), stop: make(chan struct{})}
	if err := crew.node.start(cmp.Or(c.Listen, net.JoinHostPort(local, "0")), secure, secure, crew); err != nil {
		return nil, err
	}
	replyTo := crew.node.address()
	if host, port, _ := net.SplitHostPort(replyTo); net.ParseIP(host).IsUnspecified() {
		replyTo = net.JoinHostPort(local, port)
	}
	crew.mu.Lock()
	for _, address := range workers {
		m := &member{peer: peer{node: &crew.node, address: address, session: rand.Text(), heard: time.Now()}}
		crew.members = append(crew.members, m)
		m.send(message{Kind: kindHello, Version: c.Version, ReplyTo: replyTo})
	}
	crew.ticking.Go(crew.tick)
	crew.await(ctx, func() bool { return crew.all(func(m *member) bool { return m.received > 0 }) })
	err = cmp.Or(ctx.Err(), errors.Join(crew.lost...))
	crew.serving = err == nil
	crew.mu.Unlock()
	if err != nil {
		return nil, errors.Join(err, crew.Close())
	}
	return crew, nil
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
func (c *Crew) Close() error {
	c.closing.Do(func() {
		close(c.stop)
		c.ticking.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		c.mu.Lock()
		c.serving = false
		c.broadcast(kindBye)
		c.await(ctx, func() bool { return len(c.members) == 0 })
		for _, m := range slices.Clone(c.members) {
			c.lose(m, "the crew is closed")
		}
		c.mu.Unlock()
		c.node.close()
	})
	return nil
}

// await lets go of the lock until something holds, or ctx ends.
func (c *Crew) await(ctx context.Context, holds func() bool) {
	for ctx.Err() == nil && !holds() {
		c.mu.Unlock()
		select {
		case <-c.changed:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
}

func (c *Crew) all(holds func(*member) bool) bool {
	return !slices.ContainsFunc(c.members, func(m *member) bool { return !holds(m) })
}

func (c *Crew) broadcast(k kind) {
	for _, m := range c.members {
		m.send(message{Kind: k, Phase: c.phases})
	}
}

func (c *Crew) tick() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for {
		select {
		case <-c.stop:
			return
		case <-ticker.C:
		}
		c.mu.Lock()
		c.deal()
		for _, m := range slices.Clone(c.members) {
			switch silent := time.Since(m.heard) > crewPatience; {
			case silent && m.received == 0:
				c.dismiss(m, fmt.Sprintf("it did not answer; it must be able to dial this process back, at %s", c.node.address()))
			case silent:
				c.dismiss(m, fmt.Sprintf("it was silent for %v", crewPatience))
			case time.Since(m.spoke) >= idleBeat:
				m.send(message{Kind: kindBeat})
			}
		}
		c.mu.Unlock()
	}
}

func (c *Crew) receive(got message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.members, func(m *member) bool { return m.session == got.Session })
	if i < 0 {
		return // It is from a stranger, or from a worker that was given up.
	}
	switch m := c.members[i]; {
	case got.Kind == kindRefused:
		c.lose(m, "refused: "+got.Error)
	case got.Kind == kindBye:
		c.lose(m, "it left")
	case !m.hear(got):
		c.dismiss(m, "a message from it was lost")
	case got.Kind == kindReport && c.phase != nil && got.Phase == c.phases:
		c.settle(m, got.Progress)
	case got.Seq == 1:
		nudge(c.changed)
	}
}

func (c *Crew) broken(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.members, func(m *member) bool { return m.address == address }); i >= 0 {
		c.lose(c.members[i], "its connection closed")
	}
}

// dismiss gives up a worker that may still be listening.
func (c *Crew) dismiss(m *member, why string) {
	m.send(message{Kind: kindBye})
	c.lose(m, why)
}

func (c *Crew) lose(m *member, why string) {
	c.members = slices.DeleteFunc(c.members, func(other *member) bool { return other == m })
	c.lost = append(c.lost, fmt.Errorf("worker %s: %s", m.address, why))
	if c.serving {
		c.log.Printf("lost worker %s: %s; %d left", m.address, why, len(c.members))
	}
	if c.phase != nil && !m.done {
		c.phase.orphan(m.account)
	}
	nudge(c.changed)
}
