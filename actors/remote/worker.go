package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

// Worker runs shares of phases for one coordinator at a time.
type Worker struct {
	config WorkerConfig
	secure bool
	log    *log.Logger
	node   node

	mu sync.Mutex
	// session is nil while the worker is free.
	session *session
	// idle is closed when the last task has ended.
	idle   chan struct{}
	closed bool
	loops  sync.WaitGroup
}

// session is a worker's time with one coordinator.
type session struct {
	peer
	ctx    context.Context //nolint:containedctx // It is the session's life.
	cancel context.CancelFunc
	// urgent asks for a report before the next beat.
	urgent chan struct{}
	parcel []byte
	share  *share
	// environment belongs to the worker's tasks.
	environment environment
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
	w := &Worker{config: c, secure: secure != nil, log: newLog(c.Log), idle: make(chan struct{})}
	close(w.idle)
	if err := w.node.start(address, secure, anyName(secure), w); err != nil {
		return nil, err
	}
	return w, nil
}

// Addr is the address that the worker listens on.
func (w *Worker) Addr() string { return w.node.address() }

// Close stops the worker, and returns when its fibers have stopped. A coordinator takes it for lost. It may be called again.
func (w *Worker) Close() error {
	w.mu.Lock()
	again := w.closed
	w.closed = true
	w.end("the worker is stopping")
	idle := w.idle
	w.mu.Unlock()
	if !again {
		w.node.close()
	}
	w.loops.Wait()
	<-idle
	return nil
}

// later runs a task after those before it, so that one phase or session is cleared away before the next is built.
func (w *Worker) later(task func()) {
	before, done := w.idle, make(chan struct{})
	w.idle = done
	go func() {
		defer close(done)
		<-before
		task()
	}()
}

func (w *Worker) receive(m message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.expire() // What waited in the socket while this process was frozen must not revive the session.
	switch s := w.session; {
	case w.closed:
	case m.Kind == kindHello:
		w.greet(m)
	case s == nil || m.Session != s.session:
	case !s.hear(m):
		w.leave("a message from the coordinator was lost")
	case m.Kind == kindBye:
		w.leave("the coordinator has finished")
	case m.Kind == kindPiece && len(s.parcel)+len(m.Data) > maxParcel, slices.ContainsFunc(m.Leases, lease.broken):
		w.leave("the coordinator sent a bad message")
	case m.Kind == kindPiece:
		s.parcel = append(s.parcel, m.Data...)
	case m.Kind == kindAssign:
		w.assign(s, m)
	case s.share != nil:
		s.share.obey(m)
	}
}

func (w *Worker) greet(m message) {
	address, err := checkAddress(m.ReplyTo, w.secure)
	if err != nil || address == w.Addr() {
		w.log.Printf("refused a coordinator that cannot be answered at %.100q", m.ReplyTo)
		return
	}
	from := peer{node: &w.node, address: address, session: m.Session}
	from.hear(m)
	var why string
	switch {
	case m.Version != w.config.Version:
		why = fmt.Sprintf("the worker has version %q and the coordinator %.100q; they must be the same", w.config.Version, m.Version)
	case w.session != nil:
		why = "the worker is busy with the coordinator at " + w.session.address
	default:
		s := &session{peer: from, urgent: make(chan struct{}, 1)}
		s.ctx, s.cancel = context.WithCancel(context.Background())
		w.session = s
		s.send(message{Kind: kindBeat})
		w.loops.Go(func() { w.speak(s) })
		w.log.Printf("session with %s started", address)
		return
	}
	from.send(message{Kind: kindRefused, Error: why})
	w.log.Printf("refused %s: %s", address, why)
}

func (w *Worker) assign(s *session, m message) {
	if s.share != nil {
		s.share.cancel()
	}
	ctx, cancel := context.WithCancel(s.ctx)
	share, parcel := newShare(m.Phase, cancel, s.urgent), s.parcel
	s.share, s.parcel = share, nil
	w.later(func() {
		defer cancel()
		share.conclude(ctx, s.environment.run(ctx, w.config, parcel, m.Fibers, share))
	})
}

// speak sends a session's reports and beats.
func (w *Worker) speak(s *session) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		case <-s.urgent:
		}
		w.mu.Lock()
		switch w.expire(); {
		case w.session != s:
		case s.share != nil:
			r := s.share.report()
			s.send(message{Kind: kindReport, Phase: s.share.phase, Progress: r})
			if r.Done {
				s.share = nil
			}
		case time.Since(s.spoke) >= idleBeat:
			s.send(message{Kind: kindBeat})
		}
		w.mu.Unlock()
	}
}

func (w *Worker) broken(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.session != nil && w.session.address == address {
		w.end("the connection to the coordinator closed")
	}
}

func (w *Worker) expire() {
	if w.session != nil && time.Since(w.session.heard) > workerPatience {
		w.leave(fmt.Sprintf("the coordinator was silent for %v", workerPatience))
	}
}

// leave ends the session with a coordinator that may be listening.
func (w *Worker) leave(why string) {
	w.session.send(message{Kind: kindBye})
	w.end(why)
}

// end stops the load, and frees the worker.
func (w *Worker) end(why string) {
	if s := w.session; s != nil {
		w.session = nil
		s.cancel()
		w.later(s.environment.close)
		w.log.Printf("session with %s ended: %s", s.address, why)
	}
}
